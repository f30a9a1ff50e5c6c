package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform"
)

// maxRead is just over the largest document, so that an endless file gets the parser's refusal.
const maxRead = 64<<20 + 1

const whatToRun = "run\n  terraform plan -out=tfplan\n  terraform show -json tfplan | whydiff -\nor the same with tofu"

var (
	errSavedPlan = errors.New("this is a saved plan, which only the program that wrote it can read; run\n  terraform show -json FILE | whydiff -\nor the same with tofu")
	errState     = errors.New("this is state, not a plan; " + whatToRun)
)

func load[T any](stdin io.Reader, name string, parse func([]byte) (T, error)) (parsed T, err error) {
	source := io.NopCloser(stdin)
	if name == "-" {
		name = "standard input"
	} else if source, err = os.Open(name); err != nil {
		return parsed, err
	}
	data, err := io.ReadAll(io.LimitReader(source, maxRead))
	if err = errors.Join(err, source.Close()); err != nil {
		return parsed, err
	}
	if parsed, err = parse(data); err != nil {
		return parsed, fmt.Errorf("%s: %w", name, err)
	}
	return parsed, nil
}

func has(doc computeattr.Blob, keys ...string) bool {
	for _, key := range keys {
		if _, found := doc.Get("/" + key); !found {
			return false
		}
	}
	return true
}

func isPlan(doc computeattr.Blob) bool {
	return has(doc, "format_version", "planned_values") || has(doc, "resource_changes")
}

// otherFile names the files of Terraform that are taken for a plan's JSON.
func otherFile(data []byte, doc computeattr.Blob) error {
	switch {
	case bytes.HasPrefix(data, []byte("PK\x03\x04")), has(doc, "encrypted_data", "encryption_version") && !has(doc, "lineage"):
		return errSavedPlan
	case has(doc, "lineage", "serial"), has(doc, "terraform_version", "resources"), has(doc, "format_version", "values"):
		return errState
	}
	return nil
}

// parseDocument refuses Terraform's files, whose secrets no rule would mark.
func parseDocument(source platform.Platform, data []byte) (computeattr.Blob, error) {
	doc, err := source.Parse(data)
	switch other := otherFile(data, doc); {
	case other != nil:
		return doc, other
	case err != nil:
		return doc, err
	case isPlan(doc):
		return doc, errors.New("this is a plan, which holds both sides: give it as the only file")
	case doc.IsEmpty() && !bytes.ContainsRune(data, '{'):
		return doc, errors.New("it is empty or null, as after a failed export or lookup")
	}
	return doc, nil
}

// parsePlan keeps the plan as text, since decoding it into maps would cost many
// times what planning does, and would lose the order of keys.
func parsePlan(data []byte) (computeattr.Blob, error) {
	doc, err := computeattr.Parse(data)
	version, _ := doc.Get("/format_version")
	errored, _ := doc.Get("/errored")
	changes, _ := doc.Get("/resource_changes")
	switch other := otherFile(data, doc); {
	case other != nil:
		return doc, other
	case !isPlan(doc) && bytes.Contains(data, []byte(`"@level"`)):
		return doc, errors.New("this is the log of plan -json, which has no values; " + whatToRun)
	case err != nil:
		return doc, fmt.Errorf("%w\nfor a plan as JSON, %s", err, whatToRun)
	case !isPlan(doc) || changes.Kind() != computeattr.Absent && changes.Kind() != computeattr.Array:
		return doc, errors.New("this is not a plan: give a second file to compare it with, or " + whatToRun)
	case errored.Text() == "true":
		return doc, errors.New("this plan ended in an error, so it is incomplete; mend that, and " + whatToRun)
	}
	return doc, (&tfjson.Plan{FormatVersion: version.Text()}).Validate()
}
