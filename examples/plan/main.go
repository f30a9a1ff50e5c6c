// Plan prints what must change for a remote JSON document to satisfy a
// configuration.
//
//	plan [-json] [-platform NAME] [-rules FILE] [-previous FILE] [-applied FILE] [-echo FILE] CONFIG REMOTE
//
// With -platform libvirt every file is domain XML, and -json also gives merged_xml.
// Without files it plans a small configuration against a vSphere VM as Foreman
// returns it.
package main

import (
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform"
)

var (
	//go:embed sample/config.json
	sampleConfig string
	//go:embed sample/remote.json
	sampleRemote string
)

const (
	samplePlatform = "foreman-vsphere"
	usage          = "usage: plan [-json] [-platform NAME] [-rules FILE] [-previous FILE] [-applied FILE] [-echo FILE] CONFIG REMOTE"
)

func main() {
	if err := run(os.Args[1:], os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "plan:", err)
		os.Exit(1)
	}
}

func run(args []string, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("plan", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	asJSON := flags.Bool("json", false, "print JSON, whose merged document holds secrets as they are")
	name := flags.String("platform", "", "start from the preset `NAME`: "+strings.Join(platform.Names(), ", "))
	rulesFile := flags.String("rules", "", "read rules from `FILE`; they win over the preset")
	previousFile := flags.String("previous", "", "read what the user owned from `FILE`: the configuration last applied, or its projection")
	appliedFile := flags.String("applied", "", "read the configuration last applied from `FILE`, which tells edits from drift; the default of -previous")
	echoFile := flags.String("echo", "", "read the server's answer right after the last apply from `FILE`")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		_, err := fmt.Fprintln(stdout, usage)
		flags.SetOutput(stdout)
		flags.PrintDefaults()
		return err
	} else if err != nil {
		return fmt.Errorf("%w\n%s", err, usage)
	}

	switch {
	case flags.NArg() == 0 && (*name == "" || *name == samplePlatform):
		*name = samplePlatform
	case flags.NArg() == 0 && slices.Contains(platform.Names(), *name):
		return errors.New("the sample is for " + samplePlatform + ", so give two files\n" + usage)
	case flags.NArg() != 0 && flags.NArg() != 2, slices.Contains(flags.Args(), ""):
		return errors.New("give two files, after the flags\n" + usage)
	}
	selected, err := platform.Named(*name)
	if err != nil {
		return err
	}
	in := computeattr.Input{Config: computeattr.MustParse(sampleConfig), Remote: computeattr.MustParse(sampleRemote)}
	rules, err := extend(selected.Rules, *rulesFile)
	read := func(file string, document *computeattr.Blob) {
		if file != "" {
			var loadErr error
			*document, loadErr = load(file, selected.Parse)
			err = errors.Join(err, loadErr)
		}
	}
	read(flags.Arg(0), &in.Config)
	read(flags.Arg(1), &in.Remote)
	read(*appliedFile, &in.Applied)
	read(*echoFile, &in.Echo)
	in.Previous = in.Applied
	if read(*previousFile, &in.Previous); err != nil {
		return err
	}

	// A failed export or lookup leaves an empty document, which plans without a fault.
	for i, document := range []computeattr.Blob{in.Config, in.Remote} {
		if document.IsEmpty() {
			if _, err := fmt.Fprintf(stderr, "plan: warning: %s sets nothing\n", flags.Arg(i)); err != nil {
				return err
			}
		}
	}

	plan, err := rules.Plan(in)
	if err != nil {
		return err
	}
	if *asJSON {
		return printJSON(stdout, plan, *name, selected)
	}
	text := plan.String() + "\n"
	for _, drift := range plan.Drift() {
		text += fmt.Sprintf("Drift at %s is kept, since no update can undo it.\n", drift.Path)
	}
	_, err = io.WriteString(stdout, text)
	return err
}

func load[T any](name string, parse func([]byte) (T, error)) (T, error) {
	var parsed T
	data, err := os.ReadFile(name)
	if err != nil {
		return parsed, err
	}
	if parsed, err = parse(data); err != nil {
		return parsed, fmt.Errorf("%s: %w", name, err)
	}
	return parsed, nil
}

func extend(preset computeattr.Rules, file string) (computeattr.Rules, error) {
	if file == "" {
		return preset, nil
	}
	own, err := load(file, computeattr.ParseRules)
	if err != nil {
		return preset, err
	}
	return preset.Extend(own.All()...)
}

func printJSON(stdout io.Writer, plan computeattr.Plan, name string, selected platform.Platform) (err error) {
	result := struct {
		Changes   []computeattr.Change `json:"changes"`
		Drift     []computeattr.Change `json:"drift"`
		Effect    computeattr.Effect   `json:"effect"`
		Merged    computeattr.Blob     `json:"merged"`
		MergedXML string               `json:"merged_xml,omitempty"`
	}{Changes: plan.Changes(), Drift: plan.Drift(), Effect: plan.Effect(), Merged: plan.Merged()}
	if name == "libvirt" {
		if result.MergedXML, err = selected.Format(plan.Merged()); err != nil {
			return err
		}
	}
	encoder := json.NewEncoder(stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}
