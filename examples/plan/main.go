// Plan prints what must change for a remote document to satisfy a configuration.
// With -platform libvirt every file is domain XML, and -json also gives merged_xml.
// Without files it plans a small configuration against a vSphere VM as Foreman
// returns it. Run it with -h for its flags.
package main

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/examples/internal/program"
	"github.com/computekit/computekit/platform"
)

var (
	//go:embed sample/config.json
	sampleConfig string
	//go:embed sample/remote.json
	sampleRemote string
)

const samplePlatform = "foreman-vsphere"

type options struct {
	JSON     bool     `help:"print JSON, whose merged document holds secrets as they are"`
	Platform string   `placeholder:"NAME" help:"start from this platform's preset"`
	Rules    string   `placeholder:"FILE" help:"rules that win over the preset"`
	Previous string   `placeholder:"FILE" help:"what the user owned: the configuration last applied, or its projection"`
	Applied  string   `placeholder:"FILE" help:"the configuration last applied, which tells edits from drift; the default of -previous"`
	Echo     string   `placeholder:"FILE" help:"the server's answer right after the last apply"`
	Files    []string `arg:"positional" placeholder:"FILE" help:"the configuration, and then the remote document"`
}

func (*options) Epilogue() string { return "Platforms: " + strings.Join(platform.Names(), ", ") }

func main() { os.Exit(program.Run("plan", &options{}, os.Args[1:], os.Stdout, os.Stderr)) }

func (o *options) Execute(result *program.Result) error {
	if len(o.Files) == 0 {
		o.Platform = cmp.Or(o.Platform, samplePlatform)
	}
	selected, err := platform.Named(o.Platform)
	if err != nil {
		return err
	}
	rules, rulesErr := o.extend(selected.Rules)
	in, inputErr := o.input(selected)
	if err := errors.Join(rulesErr, inputErr); err != nil {
		return err
	}
	// A failed export or lookup leaves an empty document, which plans without a fault.
	for i, document := range []computeattr.Blob{in.Config, in.Remote} {
		if document.IsEmpty() {
			result.Warn("%s sets nothing", o.Files[i])
		}
	}

	if o.Echo != "" && !slices.ContainsFunc(rules.All(), func(rule computeattr.Rule) bool { return rule.Echo }) {
		result.Warn(`no rule has "echo": true, so nothing in %s is forgiven`, o.Echo)
	}

	plan, err := rules.Plan(in)
	if err != nil {
		return err
	}
	if o.JSON {
		return o.setJSON(result, plan, selected)
	}
	result.Output = plan.String() + "\n"
	for _, drift := range plan.Drift() {
		reason := "no update can undo it"
		if drift.Verdict == computeattr.Unexplained {
			reason = "the server gave that answer to the last apply, and would give it again"
		}
		result.Output += fmt.Sprintf("Drift at %s is kept, since %s.\n", drift.Path, reason)
	}
	return nil
}

func (o *options) extend(preset computeattr.Rules) (computeattr.Rules, error) {
	if o.Rules == "" {
		return preset, nil
	}
	own, err := program.ParseFile(o.Rules, computeattr.ParseRules)
	if err != nil {
		return preset, err
	}
	return preset.Extend(own.All()...)
}

func (o *options) input(selected platform.Platform) (in computeattr.Input, err error) {
	read := func(file string) (document computeattr.Blob) {
		if file != "" {
			var readErr error
			document, readErr = program.ParseFile(file, selected.Parse)
			err = errors.Join(err, readErr)
		}
		return document
	}
	switch {
	case len(o.Files) == 2 && !slices.Contains(o.Files, ""):
		in.Config, in.Remote = read(o.Files[0]), read(o.Files[1])
	case len(o.Files) > 0:
		return in, errors.New("give two files: the configuration, and then the remote document")
	case o.Platform != samplePlatform:
		return in, errors.New("the sample is for " + samplePlatform + ", so give two files")
	default:
		in.Config, in.Remote = computeattr.MustParse(sampleConfig), computeattr.MustParse(sampleRemote)
	}
	in.Previous, in.Applied, in.Echo = read(o.Previous), read(o.Applied), read(o.Echo)
	return in, err
}

func (o *options) setJSON(result *program.Result, plan computeattr.Plan, selected platform.Platform) (err error) {
	printed := struct {
		Changes   []computeattr.Change `json:"changes"`
		Drift     []computeattr.Change `json:"drift"`
		Effect    computeattr.Effect   `json:"effect"`
		Merged    computeattr.Blob     `json:"merged"`
		MergedXML string               `json:"merged_xml,omitempty"`
	}{Changes: plan.Changes(), Drift: plan.Drift(), Effect: plan.Effect(), Merged: plan.Merged()}
	if o.Platform == "libvirt" {
		if printed.MergedXML, err = selected.Format(plan.Merged()); err != nil {
			return err
		}
	}
	return result.SetJSON(printed)
}
