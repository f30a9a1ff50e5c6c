package preset_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

func TestLazyExpandsListsOfPaths(t *testing.T) {
	rules := preset.Lazy(func() []computeattr.Rule {
		return []computeattr.Rule{
			{Path: "", Echo: true},
			{Path: "/display name:", Loose: true},
			{Path: "name disks/*: bus size\n\tcpu: model", FoldCase: true},
		}
	})
	var paths []string
	for _, rule := range rules().All() {
		paths = append(paths, rule.Path)
	}
	assert.Equal(t, []string{"", "/display name:", "/name", "/disks/*/bus", "/disks/*/size", "/cpu/model"}, paths)
}
