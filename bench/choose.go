package main

import (
	"fmt"
	"slices"
	"strings"
)

// choose returns the items with the wanted names, or all if none is wanted.
func choose[T fmt.Stringer](items []T, wanted []string) ([]T, error) {
	known := namesOf(items)
	for _, name := range wanted {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%q is not one of %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		return len(wanted) > 0 && !slices.Contains(wanted, item.String())
	}), nil
}

func namesOf[T fmt.Stringer](items []T) []string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.String()
	}
	return names
}
