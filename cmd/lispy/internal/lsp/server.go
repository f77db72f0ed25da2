package lsp

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/tliron/glsp"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/cmd/lispy/internal/document"
	"github.com/lispy/lispy/cmd/lispy/internal/service"
	"github.com/lispy/lispy/internal/release"
	"github.com/lispy/lispy/internal/text"
)

type server struct {
	*service.Editor
	handler protocol.Handler
	out     io.Writer
	err     error // of writing
	client  capabilities
	watch   func(process int)

	versions   map[protocol.DocumentUri]protocol.Integer // of the open files
	stale      map[protocol.DocumentUri]bool             // whose diagnostics are to be sent
	isShutDown bool
}

func newServer(editor *service.Editor, out io.Writer) *server {
	s := &server{Editor: editor, out: out, versions: map[string]protocol.Integer{}, stale: map[string]bool{}}
	s.handler = protocol.Handler{
		Initialize:                 s.initialize,
		Shutdown:                   s.shutDown,
		TextDocumentDidOpen:        s.didOpen,
		TextDocumentDidChange:      s.didChange,
		TextDocumentDidSave:        s.didSave,
		TextDocumentDidClose:       s.didClose,
		TextDocumentHover:          s.hover,
		TextDocumentCompletion:     s.complete,
		TextDocumentSignatureHelp:  s.signature,
		TextDocumentDefinition:     s.definition,
		TextDocumentDocumentSymbol: s.symbols,
		TextDocumentFormatting:     s.format,
	}
	return s
}

func (s *server) initialize(request *glsp.Context, params *protocol.InitializeParams) (any, error) {
	if s.client = capabilitiesIn(request.Params); params.ProcessID != nil {
		s.watch(int(*params.ProcessID))
	}
	for _, folder := range params.WorkspaceFolders {
		s.Folders = append(s.Folders, pathOf(folder.URI))
	}
	if params.RootURI != nil {
		s.Folders = append(s.Folders, pathOf(*params.RootURI))
	}
	capabilities := s.handler.CreateServerCapabilities()
	capabilities.CompletionProvider.TriggerCharacters = []string{"("}
	capabilities.SignatureHelpProvider.TriggerCharacters = []string{" "}
	return protocol.InitializeResult{Capabilities: capabilities, ServerInfo: &protocol.InitializeResultServerInfo{Name: "lispy", Version: new(release.Version)}}, nil
}

func (s *server) shutDown(*glsp.Context) error {
	s.isShutDown = true
	return nil
}

// pathOf gives a buffer that is no file a path in no folder.
func pathOf(uri protocol.DocumentUri) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return filepath.Join(string(filepath.Separator), "unsaved", url.PathEscape(uri))
	}
	if onDrive := strings.TrimPrefix(parsed.Path, "/"); filepath.VolumeName(onDrive) != "" {
		parsed.Path = onDrive
	} else if onShare := "//" + parsed.Host + parsed.Path; parsed.Host != "" && parsed.Host != "localhost" && filepath.VolumeName(onShare) != "" {
		parsed.Path = onShare
	}
	return filepath.Clean(filepath.FromSlash(parsed.Path))
}

// uriOf prefers the editor's own spelling.
func (s *server) uriOf(path string) protocol.DocumentUri {
	for uri := range s.versions {
		if pathOf(uri) == path {
			return uri
		}
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	if onShare, isUNC := strings.CutPrefix(filepath.ToSlash(path), "//"); isUNC {
		address.Host, _, _ = strings.Cut(onShare, "/")
		address.Path = onShare[len(address.Host):]
	}
	return address.String()
}

func (s *server) put(uri protocol.DocumentUri, version protocol.Integer, content string) {
	s.Put(pathOf(uri), content)
	s.versions[uri], s.stale[uri] = version, true
}

func (s *server) didOpen(_ *glsp.Context, params *protocol.DidOpenTextDocumentParams) error {
	s.put(params.TextDocument.URI, params.TextDocument.Version, params.TextDocument.Text)
	return nil
}

func (s *server) didChange(_ *glsp.Context, params *protocol.DidChangeTextDocumentParams) error {
	d := s.Document(pathOf(params.TextDocument.URI))
	if d == nil {
		return nil
	}
	content := d.Text
	for _, change := range params.ContentChanges {
		switch change := change.(type) {
		case protocol.TextDocumentContentChangeEventWhole:
			content = change.Text
		case protocol.TextDocumentContentChangeEvent:
			content = document.Edit(content, document.Range{Start: fromProtocol(change.Range.Start), End: fromProtocol(change.Range.End)}, change.Text)
		}
	}
	s.put(params.TextDocument.URI, params.TextDocument.Version, content)
	return nil
}

// didSave checks every open file, since any may load this one.
func (s *server) didSave(*glsp.Context, *protocol.DidSaveTextDocumentParams) error {
	for uri := range s.versions {
		s.FindEntry(pathOf(uri))
		s.stale[uri] = true
	}
	return nil
}

func (s *server) didClose(_ *glsp.Context, params *protocol.DidCloseTextDocumentParams) error {
	s.Close(pathOf(params.TextDocument.URI))
	delete(s.versions, params.TextDocument.URI)
	s.stale[params.TextDocument.URI] = true
	return nil
}

func (s *server) publish(ctx context.Context) {
	for _, uri := range slices.Sorted(maps.Keys(s.stale)) {
		published := protocol.PublishDiagnosticsParams{URI: uri, Diagnostics: []protocol.Diagnostic{}}
		if d := s.Document(pathOf(uri)); d != nil {
			if s.client.TextDocument.PublishDiagnostics.VersionSupport {
				published.Version = new(protocol.UInteger(max(s.versions[uri], 0)))
			}
			for _, found := range s.Diagnose(ctx, d) {
				severity := protocol.DiagnosticSeverityError
				if found.IsWarning {
					severity = protocol.DiagnosticSeverityWarning
				}
				published.Diagnostics = append(published.Diagnostics, protocol.Diagnostic{
					Range: toProtocol(found.Range), Severity: &severity, Source: new("lispy"), Message: text.SafeLine(found.Message),
				})
			}
		}
		s.send(map[string]any{"method": protocol.ServerTextDocumentPublishDiagnostics, "params": published})
	}
	clear(s.stale)
}

func fromProtocol(p protocol.Position) document.Position {
	return document.Position{Line: int(p.Line), Unit: int(p.Character)}
}

func toProtocol(r document.Range) protocol.Range {
	position := func(p document.Position) protocol.Position {
		return protocol.Position{Line: protocol.UInteger(p.Line), Character: protocol.UInteger(p.Unit)}
	}
	return protocol.Range{Start: position(r.Start), End: position(r.End)}
}

// cursor returns an empty document for one that is not open.
func (s *server) cursor(at protocol.TextDocumentPositionParams) (d *document.Document, offset int) {
	if d = s.Document(pathOf(at.TextDocument.URI)); d == nil {
		d = document.New(pathOf(at.TextDocument.URI), "")
	}
	return d, d.Offset(fromProtocol(at.Position))
}

func (s *server) hover(_ *glsp.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	d, offset := s.cursor(params.TextDocumentPositionParams)
	name := d.At(offset)
	doc, isKnown := s.Describe(d, name)
	if !isKnown {
		return nil, nil
	}
	// As plain text or as code, no docstring can bring a link or an image into the editor.
	page := text.Safe(doc.String())
	hover := &protocol.Hover{Range: new(toProtocol(d.RangeOf(name)))}
	switch formats := s.client.TextDocument.Hover.ContentFormat; {
	case slices.Contains(formats, string(protocol.MarkupKindPlainText)):
		hover.Contents = protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: page}
	case slices.Contains(formats, string(protocol.MarkupKindMarkdown)):
		hover.Contents = protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: asCodeBlock(page)}
	default:
		hover.Contents = asCodeBlock(page) // a MarkedString, which is Markdown
	}
	return hover, nil
}

func asCodeBlock(page string) string {
	return "    " + strings.ReplaceAll(strings.TrimSuffix(page, "\n"), "\n", "\n    ")
}

func (s *server) complete(_ *glsp.Context, params *protocol.CompletionParams) (any, error) {
	d, offset := s.cursor(params.TextDocumentPositionParams)
	docs, start := s.Complete(d, offset)
	items, typed := []protocol.CompletionItem{}, toProtocol(document.Range{Start: d.Position(start), End: d.Position(offset)})
	for i, doc := range docs {
		kind := protocol.CompletionItemKindFunction
		if !strings.HasPrefix(doc.Usage, "(") {
			kind = protocol.CompletionItemKindVariable
		}
		items = append(items, protocol.CompletionItem{
			Label: doc.Name, Kind: &kind, Detail: &doc.Usage, Documentation: doc.Text,
			SortText: new(fmt.Sprintf("%06d", i)), TextEdit: protocol.TextEdit{Range: typed, NewText: doc.Name},
		})
	}
	return items, nil
}

func (s *server) signature(_ *glsp.Context, params *protocol.SignatureHelpParams) (*protocol.SignatureHelp, error) {
	d, offset := s.cursor(params.TextDocumentPositionParams)
	call, operand := d.CallAt(offset)
	if call == nil {
		return nil, nil
	}
	doc, isKnown := s.Describe(d, call.Form(0))
	if !isKnown || !strings.HasPrefix(doc.Usage, "(") {
		return nil, nil
	}
	parameters := parametersOf(doc, s.client.TextDocument.SignatureHelp.SignatureInformation.ParameterInformation.LabelOffsetSupport)
	if strings.HasSuffix(doc.Usage, "...)") {
		operand = min(operand, max(len(parameters)-1, 0))
	}
	return &protocol.SignatureHelp{
		Signatures:      []protocol.SignatureInformation{{Label: doc.Usage, Documentation: doc.Text, Parameters: parameters}},
		ActiveSignature: new(protocol.UInteger), ActiveParameter: new(protocol.UInteger(operand)),
	}, nil
}

// parametersOf gives each as its place in the usage if it may, since its name alone may occur earlier in that.
func parametersOf(doc lispy.Doc, takesOffsets bool) (parameters []protocol.ParameterInformation) {
	units := func(offset int) protocol.UInteger {
		return protocol.UInteger(len(utf16.Encode([]rune(doc.Usage[:offset]))))
	}
	for _, span := range document.Operands(doc.Usage) {
		parameter := protocol.ParameterInformation{Label: doc.Usage[span[0]:span[1]]}
		if takesOffsets {
			parameter.Label = []protocol.UInteger{units(span[0]), units(span[1])}
		}
		parameters = append(parameters, parameter)
	}
	return parameters
}

func (s *server) definition(_ *glsp.Context, params *protocol.DefinitionParams) (any, error) {
	d, offset := s.cursor(params.TextDocumentPositionParams)
	at := d.At(offset)
	if path := document.LoadedPath(at); path != "" {
		if loaded := s.Loaded(d, path); loaded != nil {
			return protocol.Location{URI: s.uriOf(loaded.Path)}, nil
		}
	} else if b, isOwn := s.Binding(d, at); isOwn {
		return protocol.Location{URI: s.uriOf(b.Document.Path), Range: toProtocol(b.Document.RangeOf(b.Name))}, nil
	}
	return nil, nil
}

func (s *server) symbols(_ *glsp.Context, params *protocol.DocumentSymbolParams) (any, error) {
	const mostSymbols = 10_000
	d, _ := s.cursor(protocol.TextDocumentPositionParams{TextDocument: params.TextDocument})
	symbols, definitions := []protocol.DocumentSymbol{}, d.Definitions(d.Root)
	for _, b := range definitions[:min(len(definitions), mostSymbols)] {
		kind := protocol.SymbolKindFunction
		if b.Kind == document.Variable {
			kind = protocol.SymbolKindVariable
		}
		symbols = append(symbols, protocol.DocumentSymbol{
			Name: b.Name.Text, Detail: new(b.Usage()), Kind: kind, Range: toProtocol(d.RangeOf(b.Form)), SelectionRange: toProtocol(d.RangeOf(b.Name)),
		})
	}
	if s.client.TextDocument.DocumentSymbol.HierarchicalDocumentSymbolSupport {
		return symbols, nil
	}
	flat := make([]protocol.SymbolInformation, len(symbols))
	for i, symbol := range symbols {
		at := protocol.Location{URI: params.TextDocument.URI, Range: symbol.Range}
		flat[i] = protocol.SymbolInformation{Name: symbol.Name, Kind: symbol.Kind, Location: at}
	}
	return flat, nil
}

// format leaves alone a file that does not read, which its diagnostics explain.
func (s *server) format(_ *glsp.Context, params *protocol.DocumentFormattingParams) ([]protocol.TextEdit, error) {
	d, _ := s.cursor(protocol.TextDocumentPositionParams{TextDocument: params.TextDocument})
	edits := []protocol.TextEdit{}
	if formatted, err := s.Format(d); err == nil {
		for _, change := range document.Changes(d.Text, formatted) {
			edits = append(edits, protocol.TextEdit{Range: toProtocol(change.Range), NewText: change.Text})
		}
	}
	return edits, nil
}
