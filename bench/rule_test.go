package main

import (
	"context"
	"testing"
)

func TestRulesScoreThePostTheyAreGiven(t *testing.T) {
	closedPost := *samplePost
	closedPost.Status = "closed"
	for _, e := range embeddedEngines() {
		t.Run(e.name, func(t *testing.T) {
			compiled, err := e.compileRule()
			if err != nil {
				t.Fatal(err)
			}
			if err := compiled.scoreSample(t.Context()); err != nil {
				t.Error(err)
			}
			if score, err := compiled(t.Context(), &closedPost); score != 0 || err != nil {
				t.Errorf("a closed post gave %d, %v; want 0", score, err)
			}
		})
	}
}

func BenchmarkRule(b *testing.B) {
	for _, e := range embeddedEngines() {
		b.Run(e.name, func(b *testing.B) {
			compiled, err := e.compileRule()
			if err != nil {
				b.Fatal(err)
			}
			ctx := context.Background() // As in -rule: no peer pays for watching a context.
			b.ReportAllocs()
			for b.Loop() {
				if err := compiled.scoreSample(ctx); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkLispyRuleInParallel(b *testing.B) {
	compiled, err := compileLispyRule()
	if err != nil {
		b.Fatal(err)
	}
	ctx := context.Background() // As in -rule: no peer pays for watching a context.
	b.ReportAllocs()
	b.ResetTimer()
	b.RunParallel(func(runs *testing.PB) {
		for runs.Next() {
			if err := compiled.scoreSample(ctx); err != nil {
				b.Error(err)
				return
			}
		}
	})
}
