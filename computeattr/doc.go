// Package computeattr plans changes to a JSON document of which the user owns
// only a part.
//
// A user sets five compute attributes, and the API returns sixty. [Rules.Plan]
// compares only what the user set, removes what the user dropped, and leaves
// the rest to the server:
//
//	plan, err := rules.Plan(computeattr.Input{Previous: applied, Config: config, Remote: remote})
//
// A [Plan] gives its changes, their strongest [Effect], and the request as a
// whole document or as a patch. [Rules.Project] gives what to store after a read.
// [Rules.Outcome] gives what to store after an apply, so that the next plan can
// tell the user's edits from drift and from the server's own spelling.
//
// A [Rule] says where an API has ways of its own: it reorders a list, returns
// numbers as strings, or masks a password. The platform packages have ready-made
// rules, and docs/semantics.md explains how a plan is made.
//
// This package imports nothing of Terraform. Packages sdkattr and fwattr
// connect it to SDKv2 and to the Plugin Framework.
package computeattr
