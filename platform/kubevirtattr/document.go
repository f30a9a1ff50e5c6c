package kubevirtattr

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/platform/internal/vcpus"
	"github.com/computekit/computekit/platform/preset"
)

// document reads and writes typed values. As in the API, a zero value and an absent one are the same.
type document struct{ *computeattr.Editor }

// guest is a document whose CPU or memory is being read or written.
type guest struct {
	document
	flavor Flavor
}

func (f Flavor) guest(doc computeattr.Blob) guest {
	g := guest{document{doc.Edit()}, f}
	g.Fail(cmp.Or(f.check(), checkIsSpec(doc)))
	if path := vmPath + "/spec/instancetype"; g.has(path) {
		g.fail(path, "the instancetype owns this VM's CPU and memory; choose another, or read the expand-spec subresource")
	}
	return g
}

func (d document) fail(path, format string, args ...any) {
	d.Fail(preset.ErrorAt(path, format, args...))
}

func (d document) has(path string) bool { return preset.Has(d, path) }

func parentOf(path string) string { return path[:max(strings.LastIndex(path, "/"), 0)] }

// value returns the value at path. It reports a scalar or an array on the way there.
func (d document) value(path string) computeattr.Value {
	value, ok := d.Get(path)
	if !ok {
		d.get(parentOf(path), computeattr.Object)
	}
	return value
}

// get returns the value at path if it is of the kind.
func (d document) get(path string, kind computeattr.Kind) computeattr.Value {
	value := d.value(path)
	if value.Kind() != kind && value.Kind() != computeattr.Absent {
		d.fail(path, "must be a JSON %v, not a JSON %v", kind, value.Kind())
		return computeattr.Value{}
	}
	return value
}

func (d document) text(path string) string { return d.get(path, computeattr.String).Text() }

func (d document) flag(path string) bool { return d.get(path, computeattr.Bool).Text() == "true" }

func (d document) count(path string) int {
	count, ok := preset.Whole(cmp.Or(d.get(path, computeattr.Number).Text(), "0"))
	if !ok || count < 0 || count > vcpus.MaxCount {
		d.fail(path, "must be a whole number from 0 to %d", vcpus.MaxCount)
		return 0
	}
	return int(count)
}

func (d document) cpus(path string) quantity.Amount { return d.amount(path, vcpus.MaxCount) }

func (d document) bytes(path string) int64 { return roundUp(d.amount(path, math.MaxInt64)) }

func (d document) amount(path string, most int64) (amount quantity.Amount) {
	if value := d.value(path); value.Kind() != computeattr.Absent {
		var err error
		if amount, err = amountOf(value, most); err != nil {
			d.fail(path, "%w", err)
		}
	}
	return amount
}

func amountOf(value computeattr.Value, most int64) (quantity.Amount, error) {
	amount, err := quantity.Kubernetes.Parse(value.Text())
	if amount.Cmp(quantity.Amount{}) < 0 || amount.Cmp(quantity.FromInt(most)) > 0 {
		return quantity.Amount{}, fmt.Errorf("must be from 0 to %d", most)
	}
	return amount, err
}

// roundUp counts a fraction of a byte or of a CPU as a whole one, as Kubernetes does.
func roundUp(amount quantity.Amount) int64 {
	whole, _ := amount.RoundUp(1).Int64()
	return whole
}

// smallerBy is the equivalence of a size and one that has that many bytes fewer.
func smallerBy(bytes int64) preset.Equal {
	return func(config, remote computeattr.Value) bool {
		sent, sentErr := amountOf(config, math.MaxInt64)
		got, gotErr := amountOf(remote, math.MaxInt64)
		return sentErr == nil && gotErr == nil && roundUp(got) == roundUp(sent)-bytes
	}
}
