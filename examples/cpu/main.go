// Command cpu reads a guest's CPU and memory from one platform's document, and
// prints them as JSON or in another platform's own form.
//
//	cpu -platform NAME [-to NAME] FILE
//
// Without a platform and a file it reads a built-in Proxmox config.
package main

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/computekit/computekit/examples/internal/program"
	"github.com/computekit/computekit/platform"
)

//go:embed sample.json
var sample []byte

type options struct {
	Platform string `placeholder:"NAME" help:"the platform that wrote the file"`
	To       string `placeholder:"NAME" help:"the platform to write the guest for"`
	File     string `arg:"positional" help:"a guest's whole document"`
}

func (*options) Epilogue() string { return "Platforms: " + strings.Join(platform.Names(), ", ") }

func main() { os.Exit(program.Run("cpu", &options{}, os.Args[1:], os.Stdout, os.Stderr)) }

func (o *options) Execute(result *program.Result) error {
	source, err := o.read()
	if err != nil {
		return err
	}
	if source.isBlank {
		result.Warn("%s is empty or null, so everything is the platform's default", o.File)
	}
	result.Warnings = append(result.Warnings, source.doubts...)
	for _, warning := range source.warnings {
		result.Warn("%s", warning)
	}
	if o.To == "" {
		return result.SetJSON(source)
	}

	target, err := platform.Named(o.To)
	if err != nil {
		return err
	}
	text, warnings, err := convert(source, target)
	if err != nil {
		return fmt.Errorf("cannot convert to %s: %w", o.To, err)
	}
	for _, warning := range warnings {
		result.Warn("%s: %s", o.To, warning)
	}
	result.Output = strings.TrimSuffix(text, "\n") + "\n"
	return nil
}

func (o *options) read() (guest, error) {
	if (o.Platform == "") != (o.File == "") {
		return guest{}, errors.New("give -platform and one file")
	}
	source, err := platform.Named(cmp.Or(o.Platform, "proxmox"))
	if err != nil {
		return guest{}, err
	}
	if o.File == "" {
		return parseGuest(source, sample)
	}
	return program.ParseFile(o.File, func(data []byte) (guest, error) { return parseGuest(source, data) })
}
