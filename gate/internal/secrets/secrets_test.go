package secrets

import (
	"strings"
	"testing"
)

func TestNames(t *testing.T) {
	for want, names := range map[bool]string{
		true:  ".env a/.env.local prod.env .envrc id_rsa keys/id_ed25519_sk site.KEY store.p12",
		false: ".env.example env env.py .environment id_rsa.pub cert.pem keys.py",
	} {
		for name := range strings.FieldsSeq(names) {
			if IsSecret(name, nil) != want {
				t.Errorf("%s: want %v", name, want)
			}
		}
	}
}

func TestContents(t *testing.T) {
	const header, body = "-----BEGIN " + "PRIVATE KEY-----", "bm90IGEgcmVhbCBrZXk"
	for content, want := range map[string]bool{
		header + "\r\n" + body:                       true,
		`{"private_key": "` + header + `\n` + body:   true,
		header + "\nProc-Type: 4,ENCRYPTED":          true,
		`if line == "` + header + `":` + "\n" + body: false,
		"-----BEGIN PUBLIC KEY-----\n" + body:        false,
	} {
		if IsPrivateKey("file.txt", []byte(content)) != want {
			t.Errorf("%q: want %v", content, want)
		}
	}
}
