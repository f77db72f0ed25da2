package mcp

import (
	"crypto/rand"
	"encoding/json"
	"regexp"
	"strconv"
)

// The SDK reads a numeric id as a float, and keeps its whole part. So an id that would
// not survive is given to it as a string, which is put back in whatever it writes.
type aliases struct {
	prefix  string // that no client can guess
	written *regexp.Regexp
}

func newAliases() aliases {
	prefix := rand.Text()
	return aliases{prefix: prefix, written: regexp.MustCompile(`"` + prefix + `([-+.\deE]+)"`)}
}

// hide returns a JSON object with an alias for one member, if that needs one.
func (a aliases) hide(object []byte, member string) []byte {
	var members map[string]json.RawMessage
	if json.Unmarshal(object, &members) != nil || members[member] == nil || typeOf(members[member]) != "number" {
		return object
	}
	id := string(members[member])
	if _, err := strconv.ParseInt(id, 10, 53); err == nil {
		return object
	}
	members[member] = []byte(strconv.Quote(a.prefix + id))
	hidden, _ := json.Marshal(members) // which are all valid
	return hidden
}

func (a aliases) reveal(message []byte) []byte { return a.written.ReplaceAll(message, []byte("$1")) }
