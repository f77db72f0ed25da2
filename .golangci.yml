version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, nolintlint, revive, unconvert, unparam, wastedassign]
  settings:
    misspell:
      ignore-rules: [cancelled, lenght, nmae] # the last two are misspelt on purpose, to test suggestions
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: unused-parameter
        - name: var-naming
        - name: error-strings
        - name: context-as-argument
    staticcheck:
      dot-import-whitelist: [github.com/lispy/lispy/internal/testing/evaltest, github.com/lispy/lispy/internal/testing/cmdtest]
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
