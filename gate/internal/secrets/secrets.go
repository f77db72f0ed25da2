// Package secrets recognises the files that most often hold credentials.
package secrets

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/lispy/lispy/internal/text"
)

// IsSecret reports whether a file is an .env file or a private key.
func IsSecret(name string, data []byte) bool { return isEnv(name) || IsPrivateKey(name, data) }

func isEnv(name string) bool {
	words := strings.Split(strings.ToLower(path.Base(name)), ".")
	isSample := slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"example", "sample", "template", "dist"}, word)
	})
	last := len(words) - 1
	return last > 0 && !isSample && (words[last] == "env" || words[0] == "" && (words[1] == "env" || words[1] == "envrc"))
}

// armouredKey wants a body after the header, since a program may name the header alone. JSON spells the line break \n.
var armouredKey = text.Pattern(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY( BLOCK)?-----(\s|\\[rn])+([\w+/]{12}|\w[\w-]+: )|` +
	`PuTTY-User-Key-File-\d: \w|AGE-SECRET-KEY-1\w{50}`)

// IsPrivateKey goes by a file's name, or by the armour in its content.
func IsPrivateKey(name string, data []byte) bool {
	base := strings.ToLower(path.Base(name))
	if slices.Contains([]string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"}, strings.TrimSuffix(base, "_sk")) ||
		slices.Contains([]string{".key", ".p12", ".pfx", ".jks", ".keystore", ".ppk"}, path.Ext(base)) {
		return true
	}
	return (bytes.Contains(data, []byte("KEY")) || bytes.Contains(data, []byte("PuTTY"))) && armouredKey().Match(data)
}
