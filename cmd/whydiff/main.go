// Command whydiff explains why a plan is dirty, and prints the rules that cure it.
//
//	whydiff [flags] CONFIG REMOTE
//	terraform show -json PLANFILE | whydiff [flags] -
//
// As diff does, it exits with 0 if nothing differs, 1 if something does, and 2 on trouble.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform"
	"github.com/computekit/computekit/whydiff"
)

const (
	usage = `usage: whydiff [flags] CONFIG REMOTE
       whydiff [flags] PLAN.json`
	about = `
Names the likely cause of each difference between a configuration and the server's
answer, and prints the rules that cure those that are only spellings. A file may
be - for standard input. Exit status: 0 no difference, 1 differences, 2 trouble.

Example, for any provider, and with tofu too:
  terraform plan -out=tfplan
  terraform show -json tfplan | whydiff -

Flags:
`
)

const (
	exitSame = iota
	exitDifferent
	exitTrouble
)

func main() {
	info, err := os.Stdout.Stat()
	isTerminal := err == nil && info.Mode()&os.ModeCharDevice != 0
	os.Exit(command{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, colour: wantsColour(isTerminal)}.run(os.Args[1:]))
}

type command struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	colour         bool

	asJSON, asGo                   bool
	platformName, rules, attribute string
}

func (c command) run(args []string) int {
	output, status, err := c.execute(args)
	if err == nil {
		_, err = io.WriteString(c.stdout, output)
	}
	if err != nil {
		_, _ = fmt.Fprintln(c.stderr, "whydiff:", err)
		return exitTrouble
	}
	return status
}

func (c *command) flagSet(help io.Writer) *flag.FlagSet {
	flags := flag.NewFlagSet("whydiff", flag.ContinueOnError)
	flags.SetOutput(help)
	flags.Usage = func() {
		_, _ = fmt.Fprint(help, usage, "\n", about)
		flags.PrintDefaults()
	}
	flags.BoolVar(&c.asJSON, "json", false, "print JSON, which holds no values")
	flags.BoolVar(&c.asGo, "go", false, "print the rules as Go")
	flags.StringVar(&c.platformName, "platform", "", "start from the preset `NAME`: "+strings.Join(platform.Names(), ", "))
	flags.StringVar(&c.rules, "rules", "", "start from the rules in `FILE`")
	flags.StringVar(&c.attribute, "attribute", "", "in a plan, take the string attribute `NAME` as the document that rules are for")
	return flags
}

func (c command) execute(args []string) (output string, status int, err error) {
	var help strings.Builder
	var files []string
	// Parsing again after each file lets a flag follow it.
	for flags := c.flagSet(&help); len(args) > 0; {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			return help.String(), exitSame, nil
		} else if err != nil {
			return "", 0, fmt.Errorf("%w\n%s", err, usage)
		}
		if args = flags.Args(); len(args) > 0 {
			files, args = append(files, args[0]), args[1:]
		}
	}
	source, err := c.source()
	switch {
	case err != nil:
		return "", 0, err
	case c.asJSON && c.asGo:
		return "", 0, errors.New("choose one of -json and -go")
	case len(files) == 1:
		return c.explainPlan(source, files[0])
	case len(files) != 2:
		return "", 0, errors.New("give two documents or one plan; --help has an example\n" + usage)
	case c.attribute != "":
		return "", 0, errors.New("-attribute is for a plan, not for two documents")
	}
	return c.explainPair(source, files[0], files[1])
}

// source is the platform, with the user's rules after its own.
func (c command) source() (platform.Platform, error) {
	source, err := platform.Named(c.platformName)
	if err != nil || c.rules == "" {
		return source, err
	}
	own, err := load(c.stdin, c.rules, computeattr.ParseRules)
	if err == nil {
		source.Rules, err = source.Rules.Extend(own.All()...)
	}
	return source, err
}

func (c command) explainPair(source platform.Platform, configFile, remoteFile string) (string, int, error) {
	parse := func(data []byte) (computeattr.Blob, error) { return parseDocument(source, data) }
	config, configErr := load(c.stdin, configFile, parse)
	remote, remoteErr := load(c.stdin, remoteFile, parse)
	if err := errors.Join(configErr, remoteErr); err != nil {
		return "", 0, err
	}
	report, err := whydiff.Explain(whydiff.Input{Rules: source.Rules, Config: config, Remote: remote})
	if err != nil {
		return "", 0, err
	}
	if c.asJSON {
		output, err := toJSON(report)
		return output, statusOf(report), err
	}
	return c.text(report), statusOf(report), nil
}

func (c command) explainPlan(source platform.Platform, file string) (string, int, error) {
	plan, err := load(c.stdin, file, parsePlan)
	if err != nil {
		return "", 0, err
	}
	resources, err := explainResources(plan, source, c.attribute)
	if err != nil {
		return "", 0, err
	}
	status := exitSame
	for _, r := range resources {
		status = max(status, statusOf(r.Report))
	}
	if c.asJSON {
		output, err := toJSON(resources)
		return output, status, err
	}
	return c.planText(resources), status, nil
}

func statusOf(report whydiff.Report) int {
	if len(report.Differences) > 0 {
		return exitDifferent
	}
	return exitSame
}
