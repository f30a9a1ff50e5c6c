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
	"strings"

	"github.com/computekit/computekit/platform"
)

//go:embed sample.json
var sample []byte

const usage = "usage: cpu -platform NAME [-to NAME] FILE"

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

// run returns the exit status.
func run(args []string, stdout, stderr io.Writer) int {
	output, err := execute(args, func(warning string) { _, _ = fmt.Fprintln(stderr, "warning:", warning) })
	if err == nil {
		_, err = fmt.Fprintln(stdout, output)
	}
	if err != nil {
		_, _ = fmt.Fprintln(stderr, "cpu:", err)
		return 1
	}
	return 0
}

func execute(args []string, warn func(string)) (string, error) {
	flags := flag.NewFlagSet("cpu", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	from, to := flags.String("platform", "", ""), flags.String("to", "", "")
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		return usage + "\nplatforms: " + strings.Join(platform.Names(), ", "), nil
	case err != nil:
		return "", fmt.Errorf("%w\n%s", err, usage)
	}

	var err error
	file, data := "the sample", sample
	switch {
	case *from == "" && flags.NArg() == 0:
		*from = "proxmox"
	case *from == "" || flags.NArg() != 1:
		return "", errors.New("give -platform and then one file\n" + usage)
	default:
		file = flags.Arg(0)
		if data, err = os.ReadFile(file); err != nil {
			return "", err
		}
	}
	source, err := platform.Named(*from)
	if err != nil {
		return "", err
	}
	guest, err := source.ParseGuest(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", file, err)
	}
	// A failed export or lookup leaves no text or null, where {} is deliberate.
	if doc, err := source.Parse(data); err == nil && doc.IsEmpty() && !bytes.ContainsRune(data, '{') {
		warn(file + " is empty or null, so everything is the platform's default")
	}
	for _, doubt := range guest.Doubts {
		warn(doubt)
	}
	for _, warning := range guest.Warnings {
		warn(warning.String())
	}
	if *to == "" {
		data, err := json.MarshalIndent(guest, "", "  ")
		return string(data), err
	}

	target, err := platform.Named(*to)
	if err != nil {
		return "", err
	}
	output, warnings, err := convert(guest, target)
	if err != nil {
		return "", fmt.Errorf("cannot convert to %s: %w", *to, err)
	}
	for _, warning := range warnings {
		warn(*to + ": " + warning.String())
	}
	return output, nil
}
