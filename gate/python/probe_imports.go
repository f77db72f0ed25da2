package python

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/internal/text"
)

// checkImports looks for a failure that is the launch's, and not the program's.
// It refuses a target that fails for want of a package that is installed but not declared.
func (p prober) checkImports(ctx context.Context, e *execution) ([]gate.Warning, error) {
	i := slices.IndexFunc(e.report.Exceptions, func(e exception) bool { return e.Type == "ImportError" || e.Type == "ModuleNotFoundError" })
	if i < 0 {
		return nil, nil
	}
	message := text.Cut(e.scratch.anonymous(e.report.Exceptions[i].Message), 200)
	_, missing, _ := strings.Cut(message, "No module named '")
	missing, _, _ = strings.Cut(missing, "'")
	missing, _, _ = strings.Cut(missing, ".")
	isPinned := slices.ContainsFunc(p.target.Names(), func(name string) bool { return name == missing+".py" || strings.HasPrefix(name, missing+"/") })
	var found installation
	if missing != "" && !isPinned && p.target.Witness >= latestWitness {
		if err := p.findPackages(ctx, p.target, packagesJob{Module: missing}, &found); err != nil {
			return nil, err
		}
	}
	if found.Provider != "" && i == 0 {
		return nil, gate.Refuse(gate.OutcomeNotAccepted, "%w", remedy.Errorf(remedy.Valued{Setting: remedy.Package, Value: found.Provider},
			"the run imports %s, which is installed, but a run sees only the packages that its repository requires; add %s to %s, or declare it",
			missing, found.Provider, requirementsFile))
	}
	warning := gate.Warning{Setting: string(remedy.Package), Value: found.Provider, Message: "if the module is the target's own, see that it lies " +
		"below the root, and is no link that leaves the root. A run sees only the packages that its repository requires, so install any other, and declare it"}
	if p.target.Module+p.target.Call == "" && (strings.Contains(message, "relative import") || isPinned) {
		module := strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(p.target.Entry, path.Ext(p.target.Entry)), "/__main__"), "/", ".")
		if !strings.Contains(p.target.Entry, "/") {
			module = strings.TrimSuffix("PACKAGE."+module, ".__main__")
		}
		warning = gate.Warning{Setting: string(remedy.Module), Value: module, Message: "it is part of a package, so gate it from the folder that holds the package, as python -m runs it"}
	}
	warning.Message = fmt.Sprintf("the run ends with a failed import (%s), which may be the launch's fault and not the program's: %s", message, warning.Message)
	return []gate.Warning{warning}, nil
}
