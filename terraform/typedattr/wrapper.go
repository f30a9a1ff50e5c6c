package typedattr

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/computekit/computekit/terraform/typedattr/internal/resource"
)

// wrapper changes five calls: read, plan, apply, import and move.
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
			t, err := resource.NewType(name, schema, rules)
			if err != nil {
				return nil, err
			}
			types[name] = &resourceType{t, schema, w.ProviderServer, strays}
		}
	}
	return types, nil
}
