// Plan prints what must change for a remote JSON document to satisfy a
// configuration.
//
//	plan [-json] [-platform NAME] [-rules FILE] [-previous FILE] CONFIG REMOTE
//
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
	usage          = "usage: plan [-json] [-platform NAME] [-rules FILE] [-previous FILE] CONFIG REMOTE"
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
	previousFile := flags.String("previous", "", "read the configuration last applied from `FILE`")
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
	case flags.NArg() != 0 && flags.NArg() != 2:
		return errors.New("give two files, after the flags\n" + usage)
	}
	selected, err := platform.Named(*name)
	if err != nil {
		return err
	}
	in := computeattr.Input{Config: computeattr.MustParse(sampleConfig), Remote: computeattr.MustParse(sampleRemote)}
	var configErr, remoteErr, previousErr error
	if flags.NArg() == 2 {
		in.Config, configErr = load(flags.Arg(0), selected.Parse)
		in.Remote, remoteErr = load(flags.Arg(1), selected.Parse)
	}
	if *previousFile != "" {
		in.Previous, previousErr = load(*previousFile, selected.Parse)
	}
	rules, rulesErr := extend(selected.Rules, *rulesFile)
	if err := errors.Join(configErr, remoteErr, previousErr, rulesErr); err != nil {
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
		return printJSON(stdout, plan)
	}
	_, err = fmt.Fprintln(stdout, plan)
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

func printJSON(stdout io.Writer, plan computeattr.Plan) error {
	encoder := json.NewEncoder(stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		Changes []computeattr.Change `json:"changes"`
		Effect  computeattr.Effect   `json:"effect"`
		Merged  computeattr.Blob     `json:"merged"`
	}{plan.Changes(), plan.Effect(), plan.Merged()})
}
