package typedattr

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/computekit/computekit/terraform/internal/lifecycle"
	"github.com/computekit/computekit/terraform/typedattr/internal/resource"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// wrapper changes four calls: read, plan, apply and move.
type wrapper struct {
	tfprotov6.ProviderServer
	resources Resources
	types     lazy[map[string]*resourceType]
}

func newWrapper(server tfprotov6.ProviderServer, resources Resources) *wrapper {
	return &wrapper{ProviderServer: server, resources: maps.Clone(resources)}
}

// lazy is [sync.OnceValues] for work that a cancelled context can fail.
type lazy[T any] struct {
	mutex sync.Mutex
	value T
	done  bool
}

func (l *lazy[T]) get(compute func() (T, error)) (_ T, err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if !l.done {
		l.value, err = compute()
		l.done = err == nil
	}
	return l.value, err
}

// resourceType is a wrapped type, with the server that has it.
type resourceType struct {
	*resource.Type
	name   string
	schema *tfprotov6.Schema
	inner  tfprotov6.ProviderServer
	strays []string // the names in Resources that the provider lacks
}

// wrapped returns nil for a type that passes through. It asks for the schemas
// itself, since Terraform may have them from another process.
func (w *wrapper) wrapped(ctx context.Context, name string) (*resourceType, error) {
	if _, named := w.resources[name]; !named {
		return nil, nil
	}
	types, err := w.types.get(func() (map[string]*resourceType, error) {
		resp, err := w.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{})
		if err == nil {
			err = firstError(resp.Diagnostics)
		}
		if err != nil {
			return nil, fmt.Errorf("getting the provider's schemas: %w", err)
		}
		return w.compile(resp.ResourceSchemas)
	})
	return types[name], err
}

func (w *wrapper) compile(schemas map[string]*tfprotov6.Schema) (map[string]*resourceType, error) {
	strays := slices.DeleteFunc(slices.Sorted(maps.Keys(w.resources)), func(name string) bool { return schemas[name] != nil })
	types := map[string]*resourceType{}
	for name, rules := range w.resources {
		if schema := schemas[name]; schema != nil {
			t, err := resource.NewType(name, tree.OfBlock(schema.Block), schema.Version, rules)
			if err != nil {
				return nil, err
			}
			types[name] = &resourceType{t, name, schema, w.ProviderServer, strays}
		}
	}
	return types, nil
}

// codec converts a call's values, and keeps the first error.
type codec struct {
	*resourceType
	err error
}

func (c *codec) fail(err error) {
	if err != nil && c.err == nil {
		c.err = fmt.Errorf("%s: %w", c.name, err)
	}
}

func (c *codec) failed() bool { return c.err != nil }

func (c *codec) decode(wire *tfprotov6.DynamicValue) *tree.Value {
	if wire == nil || len(wire.MsgPack)+len(wire.JSON) == 0 {
		return nil
	}
	if len(wire.MsgPack) == 0 {
		typ := c.schema.ValueType()
		parsed, err := wire.Unmarshal(typ)
		if c.fail(err); err != nil {
			return nil
		}
		packed, err := tfprotov6.NewDynamicValue(typ, parsed)
		c.fail(err)
		wire = &packed
	}
	v, err := tree.Decode(c.Shape, wire.MsgPack)
	c.fail(err)
	return v
}

func (c *codec) encode(v *tree.Value) *tfprotov6.DynamicValue {
	data, err := tree.Encode(c.Shape, v)
	c.fail(err)
	return &tfprotov6.DynamicValue{MsgPack: data}
}

func hasError(from diagnostics) bool { return firstError(from) != nil }

type diagnostics = []*tfprotov6.Diagnostic

func firstError(from diagnostics) error {
	for _, d := range from {
		if d != nil && d.Severity == tfprotov6.DiagnosticSeverityError {
			return errors.New(d.Summary + ": " + d.Detail)
		}
	}
	return nil
}

// report appends the lifecycle's warnings, and err unless it is nil.
func report(to diagnostics, warnings []lifecycle.Diagnostic, err error) diagnostics {
	to = slices.Clip(to)
	for _, w := range warnings {
		to = append(to, &tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityWarning, Summary: w.Summary, Detail: w.Detail})
	}
	if err != nil {
		to = append(to, &tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityError, Summary: "Cannot reconcile the resource with its configuration", Detail: err.Error()})
	}
	return to
}
