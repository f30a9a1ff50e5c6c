// Command cpu reads a guest's CPU and memory from one platform's document, and
// prints them as JSON or in another platform's own form.
//
//	cpu -platform NAME [-to NAME] FILE
//
// Without a platform and a file it reads a built-in Proxmox config.
package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/internal/text"
)

//go:embed sample.json
var sample []byte

const usage = "usage: cpu -platform NAME [-to NAME] FILE"

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

// run returns the exit status.
func run(args []string, stdout, stderr io.Writer) int {
	output, warnings, err := execute(args)
	for _, warning := range warnings {
		_, _ = fmt.Fprintln(stderr, "warning:", warning)
	}
	if err == nil {
		_, err = fmt.Fprintln(stdout, output)
	}
	if err != nil {
		_, _ = fmt.Fprintln(stderr, "cpu:", err)
		return 1
	}
	return 0
}

func execute(args []string) (output string, warnings []cpu.Warning, err error) {
	flags := flag.NewFlagSet("cpu", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	from, to := flags.String("platform", "", ""), flags.String("to", "", "")
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		return usage + "\nplatforms: " + platformNames(), nil, nil
	case err != nil:
		return "", nil, fmt.Errorf("%w\n%s", err, usage)
	}

	file, data := "the sample", sample
	switch {
	case *from == "" && flags.NArg() == 0:
		*from = "proxmox"
	case *from == "" || flags.NArg() != 1:
		return "", nil, errors.New("give -platform and then one file\n" + usage)
	default:
		file = flags.Arg(0)
		if data, err = readFile(file); err != nil {
			return "", nil, err
		}
	}
	source, err := platformNamed(*from)
	if err != nil {
		return "", nil, err
	}
	guest, warnings, err := source.read(data)
	if err != nil {
		return "", warnings, fmt.Errorf("%s: %w", file, err)
	}
	if *to == "" {
		output, err = indented(guest)
		return output, warnings, err
	}

	target, err := platformNamed(*to)
	if err != nil {
		return "", warnings, err
	}
	output, more, err := convert(guest, target)
	if err != nil {
		return "", warnings, fmt.Errorf("cannot convert to %s: %w", *to, err)
	}
	return output, append(warnings, more...), nil
}

// readFile refuses what a failed export leaves, which would read as all defaults.
func readFile(name string) ([]byte, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	if decoded, err := text.Decode(data); err == nil && len(bytes.TrimSpace(decoded)) == 0 {
		return nil, fmt.Errorf("%s: the file is empty", name)
	}
	return data, nil
}

func indented[T any](value T) (string, error) {
	data, err := json.MarshalIndent(value, "", "  ")
	return string(data), err
}
