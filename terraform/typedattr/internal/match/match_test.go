package match_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/typedattr/internal/match"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// list reads items such as "a=1,b=2 a=3".
func list(text string) []*tree.Value {
	text = strings.NewReplacer("=", `":"`, ",", `","`, " ", `"},{"`).Replace(text)
	return tree.FromBlob(&tree.Shape{Kind: tree.Unknown}, computeattr.MustParse(`{"l":[{"`+text+`"}]}`)).Get("l").Items
}

func TestItems(t *testing.T) {
	for name, c := range map[string]struct {
		items, found string
		eager        bool
		want         string // each partner: ! by values, ~ the last one left, ? by position, - none
	}{
		"reordered":                     {"d=b d=a", "d=a,id=1 d=b,id=2", false, "1! 0!"},
		"a rewritten value is no clue":  {"d=b,c=default d=a,c=default", "d=a d=b", false, "1! 0!"},
		"another case is one":           {"m=BB m=AA", "m=aa m=bb", false, "1! 0!"},
		"but the same case comes first": {"m=A m=a", "m=a m=A", false, "1! 0!"},
		"one says less than the other":  {"t=usb t=usb,m=x", "t=usb,m=x t=usb,m=y", false, "1! 0!"},
		"a lost item takes no other":    {"d=a,bus=v d=b,bus=v", "d=b,bus=v", false, "- 0!"},
		"equal items are each other":    {"n=lan n=lan", "n=wan n=lan,id=1 n=lan,id=2", false, "1! 2!"},
		"too many candidates":           {"n=lan", "n=wan n=lan,id=1 n=lan,id=2", false, "1?"},
		"the last one left":             {"s=1G d=a", "d=a s=1024M", false, "1~ 0!"},
		"equal ones left":               {"s=1G s=1G", "s=1024M,id=1 s=1024M,id=2", false, "0~ 1~"},
		"all rewritten":                 {"s=1G s=2G", "s=2048M s=1024M", false, "0? 1?"},
		"clues that disagree":           {"a=1,b=2 a=2,b=1", "a=1,b=1 a=2,b=2", false, "0? 1?"},
		"two want one":                  {"a=1,b=x a=y,b=1", "a=1,b=1", false, "- -"},
		"rewritten among others":        {"s=1G", "s=1024M s=5M", false, "-"},
		"the same, eagerly":             {"s=1G", "s=1024M s=5M", true, "0?"},
	} {
		var got []string
		for _, p := range match.Items(list(c.items), list(c.found), c.eager) {
			got = append(got, strings.Replace(fmt.Sprint(p.Index, []string{"", "?", "~", "!"}[p.Evidence]), "-1", "-", 1))
		}
		assert.Equal(t, c.want, strings.Join(got, " "), name)
	}
}

func BenchmarkReversed(b *testing.B) {
	for _, n := range []int{100, 10000} {
		var items, found []string
		for i := range n {
			items, found = append(items, fmt.Sprint("bus=virtio,d=", i)), append(found, fmt.Sprint("bus=virtio,d=", n-1-i))
		}
		a, z := list(strings.Join(items, " ")), list(strings.Join(found, " "))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				match.Items(a, z, false)
			}
		})
	}
}
