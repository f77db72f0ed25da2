package python

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/text"
)

// ignoreRules are the lines of .gitignore files, the outermost file first.
type ignoreRules []ignoreRule

type ignoreRule struct {
	names                *regexp.Regexp // relative to the root
	negated, foldersOnly bool
}

// match lets the last rule that applies decide.
func (rules ignoreRules) match(name string, isFolder bool) bool {
	for _, rule := range slices.Backward(rules) {
		if (isFolder || !rule.foldersOnly) && rule.names.MatchString(name) {
			return !rule.negated
		}
	}
	return false
}

// readIgnoreFile returns the rules for dir. Like git, it passes over a file that
// it cannot read and a pattern that makes no sense.
func readIgnoreFile(root fs.FS, name, dir string) ignoreRules {
	data, err := files.Read(root, name, 1<<20, nil)
	if err != nil {
		return nil
	}
	var rules ignoreRules
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		if rule, ok := parseIgnoreRule(strings.TrimRight(line, "\r\n"), dir); ok {
			rules = append(rules, rule)
		}
	}
	return rules
}

func parseIgnoreRule(line, dir string) (rule ignoreRule, ok bool) {
	glob := strings.TrimRight(line, " ")
	if strings.HasSuffix(glob, `\`) && glob != line {
		glob += " "
	}
	if glob == "" || glob[0] == '#' {
		return rule, false
	}
	glob, rule.negated = strings.CutPrefix(glob, "!")
	glob, rule.foldersOnly = strings.CutSuffix(glob, "/")
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	base := ""
	if dir != "." {
		base = regexp.QuoteMeta(dir + "/")
	}
	var err error
	rule.names, err = regexp.Compile(`(?s)^` + base + translateGlob(strings.TrimPrefix(glob, "/")) + `$`)
	return rule, err == nil
}

var globToken = text.Pattern(`(?s)\\.|\[[!^]?\]?(\[:\w+:\]|\\.|[^\]])*\]|.`)

func translateGlob(glob string) string {
	var out strings.Builder
	for segment := range strings.SplitAfterSeq(glob, "/") {
		switch segment {
		case "**/":
			out.WriteString(`(.*/)?`)
		case "**":
			out.WriteString(`.+`)
		default:
			out.WriteString(globToken().ReplaceAllStringFunc(segment, translateGlobToken))
		}
	}
	return out.String()
}

func translateGlobToken(token string) string {
	switch {
	case token == "*":
		return `[^/]*`
	case token == "?":
		return `[^/]`
	case strings.HasPrefix(token, "[!"), strings.HasPrefix(token, "[^"):
		return "[^/" + token[2:]
	case token[0] == '[':
		return token
	}
	return regexp.QuoteMeta(strings.TrimPrefix(token, `\`))
}
