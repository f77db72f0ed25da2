package main

import (
	"fmt"
	"strconv"
	"strings"
)

// An agreement holds every answer to one program against the first.
type agreement struct {
	firstEngine string
	firstAnswer float64
}

// check compares numbers and not text, since languages spell the same number differently.
func (a *agreement) check(engine, printed string) error {
	answer, err := strconv.ParseFloat(strings.TrimSpace(printed), 64)
	switch {
	case err != nil:
		return fmt.Errorf("printed %q, and not one number", printed)
	case a.firstEngine == "":
		a.firstEngine, a.firstAnswer = engine, answer
	case answer != a.firstAnswer:
		return fmt.Errorf("answers disagree: %v, where %s gave %v", answer, a.firstEngine, a.firstAnswer)
	}
	return nil
}
