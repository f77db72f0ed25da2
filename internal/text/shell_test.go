package text

import (
	"os/exec"
	"strings"
	"testing"
)

func TestEachShellTakesAWordAsText(t *testing.T) {
	words := []string{"plain", "a  b", "O'Brien", "O’Brien", "李明", "a,b", "@x", `$x 'y' "z" \`, "`!;&|#(*)", "--id=a.b"}
	for shell, quote := range map[string]func(string) string{"bash": ShellWord, "pwsh": PowerShellWord} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				t.Skip(err)
			}
			printed, err := exec.Command(shell, "-c", CommandWith(quote, append([]string{"env", "printf", `%s\n`}, words...)...)).Output()
			if want := strings.Join(words, "\n") + "\n"; err != nil || string(printed) != want {
				t.Errorf("got %q, %v", printed, err)
			}
		})
	}
}
