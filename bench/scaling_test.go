package main

import "testing"

func TestScalingCasesPrintTheirSize(t *testing.T) {
	for _, c := range scalingCases {
		if err := c.at(t.Context(), 7).work(); err != nil {
			t.Errorf("%s: %v", c, err)
		}
	}
}
