package lispy_test

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lispy/lispy/internal/testing/cmdtest"
	"github.com/lispy/lispy/internal/testing/evaltest"
)

// layers has the folders from the top down, as docs/architecture.md does. A package is in the layer of the
// longest name that is its own or that of a folder above it, and imports from no higher layer.
var layers = [][]string{
	{"cmd", "examples", "internal/testing"},
	{"gate/server", "gate/client"},
	{"gate/internal/guide"},
	{"gate/api", "gate/ledger", "gate/lisplang", "gate/python"},
	{"gate"},
	{"gate/internal"},
	{"lispytest"},
	{"internal/tools"},
	{"post"},
	{"."},
	{"internal/host"},
	{"builtins", "stdlib"},
	{"builtins/internal", "internal/paste", "internal/markdown"},
	{"internal/evidence", "internal/source"},
	{"eval"},
	{"eval/internal", "internal/show", "internal/tools/probe"},
	{"lisp/reader"},
	{"lisp"},
	{"lisp/syntax", "internal/repr", "internal/arith", "internal/files"},
	{"internal/text", "internal/remedy", "internal/release"},
}

func layerOf(t *testing.T, folder string) int {
	for name := folder; name != ""; name = name[:max(strings.LastIndexByte(name, '/'), 0)] {
		if i := slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, name) }); i >= 0 {
			return i
		}
	}
	t.Fatalf("%s is in no layer; add it here and in docs/architecture.md", folder)
	return 0
}

func TestImportsPointDown(t *testing.T) {
	const module = "github.com/lispy/lispy"
	listed := cmdtest.Go(t, ".", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	for line := range strings.Lines(listed) {
		var folders []string
		for path := range strings.FieldsSeq(line) {
			if below, isOwn := strings.CutPrefix(path, module); isOwn {
				folders = append(folders, cmp.Or(strings.TrimPrefix(below, "/"), "."))
			}
		}
		own := layerOf(t, folders[0])
		for _, imported := range folders[1:] {
			if layerOf(t, imported) < own {
				t.Errorf("%s imports %s, which lies above it", folders[0], imported)
			}
		}
	}
}

func TestABotLinksNoneOfTheCommandsLibraries(t *testing.T) {
	bot, command := cmdtest.Go(t, ".", "list", "-deps", "."), cmdtest.Go(t, ".", "list", "-deps", "./cmd/lispy")
	for _, heavy := range []string{
		"\nnet\n", "\nos/exec\n", "lispy/gate", "go-jose", "sqlite", "readline", "kong", "goldmark", "go-oidc", "glsp",
	} {
		if strings.Contains(bot, heavy) || !strings.Contains(command, heavy) {
			t.Errorf("%q must be linked by the command alone", heavy)
		}
	}
}

func TestTheManualShowsEveryNameOfABotsPackages(t *testing.T) {
	var manual string
	for _, page := range evaltest.Must(filepath.Glob("docs/*.md")) {
		manual += evaltest.Read(page)
	}
	declared := regexp.MustCompile(`(?m)^(?:func|type|const|var) ([A-Z]\w*)`)
	for _, folder := range []string{".", "./post", "./lispytest", "./gate/lisplang", "./gate/ledger"} {
		for _, name := range declared.FindAllStringSubmatch(cmdtest.Go(t, ".", "doc", "-all", folder), -1) {
			if !regexp.MustCompile("[`.]" + name[1] + `\b`).MatchString(manual) {
				t.Errorf("%s exports %s; show it in the manual, or unexport it", folder, name[1])
			}
		}
	}
}
