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
// # Semantics
//
//  1. Only what Config sets is compared, key by key. Everything else stays in
//     the merged document, with its order and spelling.
//  2. false, 0, "", [] and {} are values; {} says only that the object exists.
//     A null member means "not set", on every side.
//  3. Numbers compare by exact decimal value. "2" differs from 2.
//  4. What Previous set and Config no longer sets is removed, if Remote still
//     has it. In an object, or a keyed or indexed list, only the user's own
//     keys and items go.
//  5. List identity is declared, never guessed. An undeclared list that differs
//     in its length or in any item is replaced whole.
//  6. A value that Remote lacks is one addition, at the highest missing path.
//
// A [Rule] says where an API departs from this: it reorders a list, returns
// numbers as strings, or masks a password. The platform packages have presets.
//
// This package imports nothing of Terraform. Packages sdkattr and fwattr
// connect it to SDKv2 and to the Plugin Framework.
package computeattr
