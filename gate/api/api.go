// Package api is the JSON of a gate: what the command prints, the server answers and the client reads.
// gate/server/openapi.json describes it, and a test holds the two together.
package api

import (
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/lisp"
)

// The routes, below wherever the server is mounted.
const (
	GatePath        = "/v1/gate"
	TargetPath      = "/v1/target.tar.gz"
	ChallengesPath  = "/v1/challenges"
	KeysPath        = "/v1/keys"
	VerifyPath      = "/v1/verify"
	RepliesPath     = "/v1/replies"
	RevocationsPath = "/v1/revocations"
	JWKSPath        = "/.well-known/jwks.json"
)

// A Request is the body of any POST. Each route reads the members that it needs.
type Request struct {
	ID       string `json:"id,omitempty"`
	Evidence string `json:"evidence,omitempty"`
	Key      string `json:"key,omitempty"`
	Text     string `json:"text,omitempty"`
}

// Status starts every response.
type Status struct {
	OK bool `json:"ok"`
}

// Succeeded is the Status of all but a Failure.
var Succeeded = Status{OK: true}

// A Failure has either a refusal or an error.
type Failure struct {
	Status
	Refusal *gate.Refusal `json:"refusal,omitempty"`
	Error   *Error        `json:"error,omitempty"`
}

// An Error says why there is no verdict. It has the shape of a run's error.
type Error struct {
	Category  string       `json:"category"`
	Message   string       `json:"message"`
	Traceback []lisp.Frame `json:"traceback"`
}

// Failed returns the Failure for an error.
func Failed(category, message string) Failure {
	return Failure{Error: &Error{Category: category, Message: message, Traceback: []lisp.Frame{}}}
}

// A Gate is what anyone may know of a served gate.
type Gate struct {
	Status
	Issuer   string        `json:"issuer"`
	Policy   gate.Policy   `json:"policy"`
	Identity gate.Identity `json:"identity"`
	OIDC     *Provider     `json:"oidc,omitempty"`
	Target   Target        `json:"target"`
}

// A Provider says which ID tokens a gate takes.
type Provider struct {
	Issuer   string `json:"issuer"`
	Audience string `json:"audience"`
	Claim    string `json:"claim"`
}

// A Target says what a gate has pinned, and where to get it.
type Target struct {
	Language string `json:"language"`
	Entry    string `json:"entry"`
	Digest   string `json:"digest"`
	Source   string `json:"source,omitempty"`
	// Commit is the one that has exactly the pinned files, if one does.
	Commit string `json:"commit,omitempty"`
	// Archive is the URL of the pinned files, if they are published.
	Archive string `json:"archive,omitempty"`
}

// TargetOf describes a gate's target.
func TargetOf(d gate.Description) Target {
	return Target{Language: d.Target.Language(), Entry: d.Target.Entry, Digest: d.Target.Digest(), Source: d.Policy.Source, Commit: d.Target.Commit}
}

// A Challenge has a challenge for one candidate.
type Challenge struct {
	Status
	Challenge string `json:"challenge"`
	Source    string `json:"source,omitempty"`
}

// A Grant has a key.
type Grant struct {
	Status
	Key       string          `json:"key"`
	Keyholder *gate.Keyholder `json:"keyholder"`
}

// Granted returns the Grant of a keyholder, or an empty one for nil.
func Granted(holder *gate.Keyholder) Grant {
	if holder == nil {
		return Grant{}
	}
	return Grant{Status: Succeeded, Key: holder.Key, Keyholder: holder}
}

// A Verification says what a valid key holds.
type Verification struct {
	Status
	Keyholder         *gate.Keyholder `json:"keyholder"`
	RevocationChecked bool            `json:"revocation_checked"`
	// RevocationsAt is the date of the list that an offline check went by.
	RevocationsAt time.Time `json:"revocations_at,omitzero"`
}

// Revocations has the signed list of revoked candidates.
type Revocations struct {
	Status
	Revocations string `json:"revocations"`
}

// A Reply answers a comment, in Markdown. It is empty for one that is not meant for the gate.
type Reply struct {
	Status
	Reply string    `json:"reply"`
	Kind  ReplyKind `json:"kind"`
	// These repeat as data what the reply says.
	Challenge string        `json:"challenge,omitempty"`
	Key       string        `json:"key,omitempty"`
	Refusal   *gate.Refusal `json:"refusal,omitempty"`
}

// A ReplyKind says what a Reply gives.
type ReplyKind string

// The kinds of reply.
const (
	NoReply        ReplyKind = "none"
	ChallengeReply ReplyKind = "challenge"
	KeyReply       ReplyKind = "key"
	RefusalReply   ReplyKind = "refusal"
	FaultReply     ReplyKind = "fault"
)

// IsBearerToken reports whether a token can stand in an Authorization header.
func IsBearerToken(token string) bool {
	return token != "" && !strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' })
}

// IsPrivate reports whether what is sent to a URL is safe from others on the way: it is https, or stays on this machine.
func IsPrivate(u *url.URL) bool {
	address, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || u.Scheme == "http" && (address.IsLoopback() || u.Hostname() == "localhost")
}
