package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/text"
	"github.com/computekit/computekit/platform"
)

const maxFile = 64 << 20

const whatToRun = "run\n  terraform plan -out=tfplan\n  terraform show -json tfplan | whydiff -\nor the same with tofu"

func load[T any](stdin io.Reader, name string, parse func([]byte) (T, error)) (parsed T, err error) {
	source := io.NopCloser(stdin)
	if name == "-" {
		name = "standard input"
	} else if source, err = os.Open(name); err != nil {
		return parsed, err
	}
	data, err := io.ReadAll(io.LimitReader(source, maxFile+1))
	if err = errors.Join(err, source.Close()); len(data) > maxFile {
		err = errors.New("it is larger than the limit of 64 MiB")
	} else if err == nil {
		parsed, err = parse(data)
	}
	if err != nil {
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
	case has(doc, "lineage", "serial"), has(doc, "terraform_version", "resources"), has(doc, "format_version", "values"):
		return errors.New("this is state, not a plan; " + whatToRun)
	case bytes.HasPrefix(data, []byte("PK\x03\x04")), has(doc, "encrypted_data", "encryption_version"):
		return errors.New("this is a saved plan, which only the program that wrote it can read; " + whatToRun)
	}
	return nil
}

// parseDocument refuses Terraform's files, whose secrets no rule would mark.
func parseDocument(source platform.Platform, data []byte) (computeattr.Blob, error) {
	doc, err := source.Parse(data)
	switch err = cmp.Or(otherFile(data, doc), err); {
	case err != nil:
	case isPlan(doc):
		err = errors.New("this is a plan, which holds both sides: give it as the only file")
	case doc.IsEmpty() && !bytes.ContainsRune(data, '{'):
		err = errors.New("it is empty or null, as after a failed export or lookup")
	}
	return doc, err
}

// parseResources keeps a plan as text, since decoding it into maps would cost many
// times what planning does, and would lose the order of keys.
func parseResources(data []byte) ([]*resource, error) {
	doc, parseErr := computeattr.Parse(data)
	if other := otherFile(data, doc); other != nil {
		return nil, other
	}
	if isPlan(doc) {
		plan, _ := doc.Get("")
		return resourcesOfPlan(plan)
	}
	pasted, decodeErr := text.Decode(data)
	switch resources, err := resourcesOfErrors(string(pasted)); {
	case resources != nil || err != nil || decodeErr != nil:
		return resources, errors.Join(decodeErr, err)
	case bytes.Contains(data, []byte(`"@level"`)):
		return nil, errors.New("this is the log of plan -json, which has no values; " + whatToRun)
	case parseErr != nil:
		return nil, fmt.Errorf("%w\nit has no \"inconsistent result after apply\" either; for a plan as JSON, %s", parseErr, whatToRun)
	}
	return nil, errNoPlan
}

var errNoPlan = errors.New("this is not a plan: give a second file to compare it with, or " + whatToRun)
