package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// compareFiles runs the comparison on a folder of these files.
func compareFiles(t *testing.T, files map[string]string, o options) (string, error) {
	t.Helper()
	o.runs, o.folder = 1, t.TempDir()
	for name, source := range files {
		if err := os.WriteFile(filepath.Join(o.folder, name), []byte(source), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var table strings.Builder
	err := comparePrograms(t.Context(), &table, o)
	return table.String(), err
}

func TestEachPeerIsHeldToLispysAnswer(t *testing.T) {
	cases := []struct{ name, source, complaint string }{
		{"agrees", "emit(6 * 7)", ""},
		{"disagrees", "emit(41)", "answers disagree: 41, where lispy gave 42"},
		{"fails", "emit(42)\nunheard_of()", "tiny on "},
		{"is silent", "", "not one number"},
		{"answers twice", "emit(42)\nemit(42)", "not one number"},
	}
	for _, peer := range installedEngines() {
		if peer.name == lispyName {
			continue
		}
		for _, c := range cases {
			t.Run(peer.name+" "+c.name, func(t *testing.T) {
				files := map[string]string{"tiny.lisp": "(println 42.0)", "tiny" + peer.extension: c.source}
				_, err := compareFiles(t, files, options{engines: []string{lispyName, peer.name}})
				if c.complaint == "" {
					if err != nil {
						t.Error(err)
					}
				} else if err == nil || !strings.Contains(err.Error(), c.complaint) || !strings.Contains(err.Error(), peer.name) {
					t.Errorf("got %v; want %q and the engine's name", err, c.complaint)
				}
			})
		}
	}
}

func TestComparisonRefuses(t *testing.T) {
	working := map[string]string{"tiny.lisp": "(println 1)"}
	cases := []struct {
		name      string
		files     map[string]string
		options   options
		complaint string
	}{
		{"a failing program", map[string]string{"tiny.lisp": `(println 1) (error "broken")`}, options{}, "broken"},
		{"an empty folder", nil, options{}, "no .lisp program"},
		{"an unknown program", working, options{only: []string{"huge"}}, `"huge" is not one of tiny`},
		{"an unknown engine", working, options{engines: []string{"perl"}}, `"perl" is not one of lispy`},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if _, err := compareFiles(t, c.files, c.options); err == nil || !strings.Contains(err.Error(), c.complaint) {
				t.Errorf("got %v; want %q", err, c.complaint)
			}
		})
	}
}

func TestMissingVersionsShowAsDashes(t *testing.T) {
	files := map[string]string{"alone.lisp": "(println 1)", "paired.lisp": "(println 1)", "paired.js": "emit(1)"}
	table, err := compareFiles(t, files, options{engines: []string{lispyName, "goja", "tengo"}})
	if err != nil {
		t.Fatal(err)
	}
	shape := regexp.MustCompile(`\d+\.\d+`).ReplaceAllString(table, "N")
	want := "| alone | N | - | - | - | - |\n| paired | N | N | - | - | N |\n| geometric mean |  |  |  | - | N |\n"
	if !strings.HasSuffix(shape, want) {
		t.Errorf("got\n%swant it to end\n%s", shape, want)
	}
}

func TestLeadIsOverTheFastestGoPeer(t *testing.T) {
	costs := map[string]cost{lispyName: {seconds: 2}, "goja": {seconds: 10}, "tengo": {seconds: 6}, "c-lua": {seconds: 1}}
	if times, known := lead(costs); times != 3 || !known {
		t.Errorf("got %v, %v; want 3", times, known)
	}
}

func TestGeometricMean(t *testing.T) {
	if got := (&ratios{2, 8}).geometricMean(); got != "4.00" {
		t.Errorf("got %v; want 4", got)
	}
}
