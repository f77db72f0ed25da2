package main

import (
	_ "embed"
	"strings"

	"github.com/alecthomas/kong"
)

// helpText has a section for each command, under the line "== lispy NAME". Its examples start with a tab.
//
//go:embed help.txt
var helpText string

// printHelp adds the command's section to what its flags say of it.
func printHelp(options kong.HelpOptions, parsed *kong.Context) error {
	section := func(name string) string {
		_, rest, _ := strings.Cut(strings.ReplaceAll(helpText, "\r", ""), "== "+name+"\n")
		body, _, _ := strings.Cut(rest, "\n== ")
		return strings.TrimSpace(strings.Replace("\n"+body, "\n\t", "\n\nExamples:\n\n\t", 1))
	}
	if parsed.Model.Help = section("lispy"); parsed.Selected() != nil {
		parsed.Selected().Detail = section("lispy " + parsed.Selected().Path())
	}
	return kong.DefaultHelpPrinter(options, parsed)
}
