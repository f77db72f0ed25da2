// Package release names this version of lispy.
package release

// Version is what --version, runtime-info and proofs report.
const Version = "0.2.0"
