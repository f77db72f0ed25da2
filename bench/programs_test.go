package main

import "testing"

func TestOwnProgramsHaveAVersionForEveryEngine(t *testing.T) {
	folder, err := openFolder("")
	if err != nil {
		t.Fatal(err)
	}
	programs, err := loadPrograms(folder, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range programs {
		for _, e := range engines {
			if e.run != nil && p.sources[e.extension] == "" {
				t.Errorf("%s has no version for %s", p, e)
			}
		}
	}
}
