package main

import (
	"fmt"
	"io"
	"strings"
)

// absent is the cell of something that was not measured.
const absent = "-"

// printHeader starts a Markdown table of a column of names and columns of figures.
func printHeader(w io.Writer, first string, others ...string) {
	printRow(w, first, others...)
	fmt.Fprintf(w, "|---|%s\n", strings.Repeat("--:|", len(others)))
}

func printRow(w io.Writer, first string, others ...string) {
	fmt.Fprintf(w, "| %s | %s |\n", first, strings.Join(others, " | "))
}

func milliseconds(seconds float64) string { return fmt.Sprintf("%.1f", seconds*1e3) }

func megabytes(bytes float64) string { return fmt.Sprintf("%.2f", bytes/1e6) }

func whole(figure float64) string { return fmt.Sprintf("%.0f", figure) }

func ratio(times float64) string { return fmt.Sprintf("%.2f", times) }
