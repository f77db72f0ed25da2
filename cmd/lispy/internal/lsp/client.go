package lsp

import (
	"context"
	"encoding/json"
	"time"
)

// capabilities are those of a client's that change what it may be sent. A missing one is false.
type capabilities struct {
	TextDocument struct {
		PublishDiagnostics struct{ VersionSupport bool }
		DocumentSymbol     struct{ HierarchicalDocumentSymbolSupport bool }
		Hover              struct{ ContentFormat []string }
		SignatureHelp      struct {
			SignatureInformation struct {
				ParameterInformation struct{ LabelOffsetSupport bool }
			}
		}
	}
}

func capabilitiesIn(initializeParams json.RawMessage) capabilities {
	var params struct{ Capabilities capabilities }
	_ = json.Unmarshal(initializeParams, &params) // one of the wrong type counts as missing
	return params.Capabilities
}

// watch calls gone when a process ends. It ignores one that it cannot see from the start, as from inside a container.
func watch(ctx context.Context, process int, gone func()) {
	if process <= 0 || !isAlive(process) {
		return
	}
	go func() {
		for isAlive(process) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(500 * time.Millisecond):
			}
		}
		gone()
	}()
}
