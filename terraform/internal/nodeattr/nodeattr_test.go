package nodeattr

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/computekit/computekit/terraform/internal/shape"
)

func paths(attributes []shape.Attribute, prefix string) (all []string) {
	for _, attribute := range attributes {
		all = append(append(all, prefix+attribute.Name), paths(attribute.Members, prefix+attribute.Name+".")...)
	}
	return all
}

func TestEachFieldOfInfoHasADescription(t *testing.T) {
	assert.ElementsMatch(t, paths(Attributes(), ""), slices.Collect(maps.Keys(descriptions)))
}
