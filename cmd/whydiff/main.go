// Command whydiff explains why a plan is dirty, and prints the rules that cure it.
//
//	whydiff [flags] CONFIG REMOTE
//	terraform show -json PLANFILE | whydiff [flags] -
//	terraform apply 2>&1 | whydiff [flags] -
//
// As diff does, it exits with 0 if nothing differs, 1 if something does, and 2 on trouble.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/alexflint/go-arg"
	"github.com/fatih/color"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform"
	"github.com/computekit/computekit/whydiff"
)

const (
	exitSame = iota
	exitDifferent
	exitTrouble
)

type command struct {
	Files     []string `arg:"positional" placeholder:"FILE" help:"a configuration and the server's answer; or one plan as JSON; or the errors of an apply"`
	JSON      bool     `help:"print JSON, which holds no values"`
	Go        bool     `help:"print the rules as Go"`
	Platform  string   `placeholder:"NAME" help:"start from this platform's rules"`
	Rules     string   `placeholder:"FILE" help:"start from these rules"`
	Attribute string   `placeholder:"NAME" help:"take this string attribute of a resource as the document"`
}

// Epilogue ends the help.
func (command) Epilogue() string {
	return `Names the likely cause of each difference, and prints the rules that cure it:
  terraform plan -out=tfplan
  terraform show -json tfplan | whydiff -
A file may be - for standard input. Exit status: 0 no difference, 1 differences, 2 trouble.
Platforms: ` + strings.Join(platform.Names(), ", ")
}

func main() { os.Exit(run(os.Args[1:], os.Stdin, color.Output, os.Stderr)) }

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	var c command
	var output string
	var differs bool
	parser, err := arg.NewParser(arg.Config{Program: "whydiff"}, &c)
	if err == nil {
		err = parser.Parse(args)
	}
	if errors.Is(err, arg.ErrHelp) {
		parser.WriteHelp(stdout)
		return exitSame
	}
	if err == nil {
		output, differs, err = c.execute(stdin)
	}
	if err == nil {
		_, err = fmt.Fprintln(stdout, output)
	}
	if err != nil {
		_, _ = fmt.Fprintln(stderr, "whydiff:", err)
		return exitTrouble
	} else if differs {
		return exitDifferent
	}
	return exitSame
}

func (c command) execute(stdin io.Reader) (output string, differs bool, err error) {
	source, err := c.source(stdin)
	switch {
	case err != nil:
		return "", false, err
	case c.JSON && c.Go:
		return "", false, errors.New("choose one of -json and -go")
	case len(c.Files) == 1:
		resources, err := load(stdin, c.Files[0], parseResources)
		if err != nil {
			return "", false, err
		}
		return c.explainResources(resources, source)
	case len(c.Files) != 2:
		return "", false, errors.New("give two documents or one plan; --help has an example")
	case c.Attribute != "":
		return "", false, errors.New("-attribute is for a plan, not for two documents")
	}
	parse := func(data []byte) (computeattr.Blob, error) { return parseDocument(source, data) }
	config, configErr := load(stdin, c.Files[0], parse)
	remote, remoteErr := load(stdin, c.Files[1], parse)
	if err := errors.Join(configErr, remoteErr); err != nil {
		return "", false, err
	}
	report, err := whydiff.Explain(whydiff.Input{Rules: source.Rules, Config: config, Remote: remote})
	if differs = len(report.Differences) > 0; err != nil || !c.JSON {
		return c.text(report), differs, err
	}
	data, err := json.Marshal(report)
	return string(data), differs, err
}

// source is the platform, with the user's rules after its own.
func (c command) source(stdin io.Reader) (platform.Platform, error) {
	source, err := platform.Named(c.Platform)
	if err != nil || c.Rules == "" {
		return source, err
	}
	own, err := load(stdin, c.Rules, computeattr.ParseRules)
	if err == nil {
		source.Rules, err = source.Rules.Extend(own.All()...)
	}
	return source, err
}
