package nodeattr

import (
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/computekit/computekit/nodeinfo"
)

func TestEachFieldOfInfoHasADescription(t *testing.T) {
	names := maps.Keys(Types(reflect.TypeFor[nodeinfo.Info]()))
	assert.Equal(t, slices.Sorted(names), slices.Sorted(maps.Keys(Descriptions)))
}
