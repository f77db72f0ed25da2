package gate

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/lispy/lispy/gate/internal/ignore"
	"github.com/lispy/lispy/gate/internal/secrets"
	"github.com/lispy/lispy/gate/internal/standing"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/internal/text"
)

// A Warning tells the operator a cause and its fix.
type Warning struct {
	Message string `json:"message"`
	// Setting, if any, is the one that the fix changes, and Value what to set it to.
	Setting string `json:"setting,omitempty"`
	Value   string `json:"value,omitempty"`
}

// Each function here returns the zero Warning if it has nothing to say.

func warnOfCommit(commit string, uncommitted []string) Warning {
	const consequence = "so no commit is recorded, and a clean clone may not prove; commit the files and retarget, or publish the target"
	if commit == "" {
		return Warning{Message: "the repository has no commit yet, " + consequence}
	}
	slices.Sort(uncommitted)
	return Warning{Message: fmt.Sprintf("the pin differs from the commit that is checked out, in %s, %s", text.List(slices.Compact(uncommitted), 6), consequence)}
}

// secrets returns the pinned .env files and private keys.
func (t *Target) secrets() (names []string) {
	for name, data := range t.Bundle() {
		if secrets.IsSecret(name, data) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func warnOfSecrets(t *Target) Warning {
	names := t.secrets()
	if len(names) == 0 {
		return Warning{}
	}
	return Warning{Setting: string(remedy.Exclude), Value: ignore.Literal(names[0]), Message: fmt.Sprintf(
		"the pin holds %s, which may be secret, and every candidate gets or needs a copy; if that is wrong, leave it out", text.List(names, 6))}
}

// CheckPublishing says why a target must not be served to everyone, or returns nil.
// A release that pinned untracked and hidden files may have taken a secret that no one chose.
func (t *Target) CheckPublishing() error {
	if t.isScreened {
		return nil
	}
	if names := t.secrets(); len(names) > 0 {
		return fmt.Errorf("the target is not published, because its pin holds %s, which may be secret; "+
			"`lispy gate retarget` pins it again without untracked files, hidden files and private keys", text.SafeLine(text.List(names, 6)))
	}
	return nil
}

var forbiddenOnWindows = text.Pattern(`(?i)[<>:"|?*\\\x00-\x1f]|[. ]$|^(con|prn|aux|nul|com[1-9¹²³]|lpt[1-9¹²³]) *(\.|$)`)

// warnOfOtherDisks finds what Windows or macOS cannot check out.
func (p *pinner) warnOfOtherDisks() Warning {
	var faults []string
	first, seen := map[string]string{}, map[string]bool{".": true}
	for _, file := range slices.Sorted(maps.Keys(p.Bundle())) {
		for name := file; !seen[name]; name = path.Dir(name) {
			seen[name] = true
			if other := first[standing.Fold(name)]; other != "" {
				faults = append(faults, other+" and "+name+" differ only in letter case or normal form")
			}
			first[standing.Fold(name)] = name
			if forbiddenOnWindows().MatchString(path.Base(name)) {
				faults = append(faults, "Windows forbids the name "+name)
			}
			if files.IsLink(p.checkout.Root, name) {
				faults = append(faults, name+" is a link")
			}
		}
	}
	if len(faults) == 0 {
		return Warning{}
	}
	return Warning{Setting: string(remedy.Exclude), Message: "candidates on Windows or macOS may not be able to check the target out: " +
		text.List(faults, 6) + "; rename or replace those files, or leave them out"}
}

func warnOfSlightness(c Coverage) Warning {
	// Calls and rounds without values are no work: anyone can count them from the source.
	const fewestValues = 20
	if values := c.Values + c.Outputs; values < fewestValues {
		return Warning{Message: fmt.Sprintf("the target is so slight that its proof can be written by hand: the witness holds only %s; "+
			"choose a target, or arguments, that compute more", text.Count(values, "computed value"))}
	}
	return Warning{}
}

// warnOfSize advises leaving out only what the run did not read.
func warnOfSize(t *Target, read []string) Warning {
	const mostBytes, mostFiles = 8 << 20, 1000
	all, size := t.Bundle(), 0
	for _, data := range all {
		size += len(data)
	}
	if size <= mostBytes && len(all) <= mostFiles {
		return Warning{}
	}
	w := Warning{Message: fmt.Sprintf("the pin is large: %s, %.1f MiB, and every candidate needs them all", text.Count(len(all), "file"), float64(size)/(1<<20))}
	const bytesPerFile = mostBytes / mostFiles
	if part, weight := heaviestUnread(all, read, bytesPerFile); len(read) > 0 && weight > (size+len(all)*bytesPerFile)/10 {
		w.Message += "; leave out what the run does not read"
		w.Setting, w.Value = string(remedy.Exclude), ignore.Literal(part)
	}
	return w
}

// heaviestUnread returns a file or folder with nothing in it that was read. It has no source that lies in a folder with one that was.
func heaviestUnread(all map[string][]byte, read []string, bytesPerFile int) (heaviest string, weight int) {
	isRead, weights, isProgram := map[string]bool{".": true}, map[string]int{}, map[string]bool{}
	for _, name := range read {
		for ; !isRead[name]; name = path.Dir(name) {
			isRead[name] = true
		}
	}
	for name, data := range all {
		part := name
		for !isRead[path.Dir(part)] {
			part = path.Dir(part)
		}
		kind := files.KindOf(name)
		isProgram[part] = isProgram[part] || isRead[part] || strings.Contains(part, "/") && (kind == files.Python || kind == files.LisPy)
		weights[part] += len(data) + bytesPerFile
	}
	for _, part := range slices.Sorted(maps.Keys(weights)) {
		if !isProgram[part] && weights[part] > weight {
			heaviest, weight = part, weights[part]
		}
	}
	return heaviest, weight
}

func warnOfChallenge(t *Target) Warning {
	c := newChallenge(t, "")
	c.describeFiles(t)
	if length := c.length(); length > longestChallengeOf(t) {
		return Warning{Message: fmt.Sprintf("a challenge has about %d characters, too long to paste in many chats and forums; "+
			"it grows with the arguments, the patterns, and the requirements from above the root", length)}
	}
	return Warning{}
}
