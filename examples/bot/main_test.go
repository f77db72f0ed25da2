package main

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"
)

func TestOnlyAProposalThatRanAndFailedEarnsAKey(t *testing.T) {
	proposals, err := os.ReadFile("proposals.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	b, err := newBot(map[string]int{"ada": 120, "bo": 7})
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if err := b.serve(t.Context(), strings.NewReader(string(proposals)+"nonsense\n"), &out); err != nil {
		t.Fatal(err)
	}
	answers := json.NewDecoder(&out)
	for _, want := range []struct{ id, value, failure string }{
		{"ada", "true", ""}, {"bo", "", "division by zero"}, {"cy", "", "step limit"},
		{"di", "", "never closed"}, {"ed", "1", ""}, {"", "", "not a proposal"},
	} {
		var got struct {
			ID, Error, Key string
			Value          json.RawMessage
		}
		if err := answers.Decode(&got); err != nil {
			t.Fatal(err)
		}
		if got.ID != want.id || string(got.Value) != want.value || !strings.Contains(got.Error, want.failure) {
			t.Errorf("got %+v, want %+v", got, want)
		}
		if _, err := b.gate.Verify(t.Context(), []byte(got.Key)); (err == nil) != (want.id == "bo") {
			t.Errorf("verifying the key of %q: %v", got.ID, err)
		}
	}
}
