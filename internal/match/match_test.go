package match_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/internal/match"
)

// items reads a list such as "size=10,id=1 size=20". The members kind, name and
// number are the item's fields too.
func items(list string) (all []match.Item) {
	for i, text := range strings.Fields(list) {
		it := match.Item{Number: i}
		for member := range strings.SplitSeq(text, ",") {
			key, value, _ := strings.Cut(member, "=")
			switch key {
			case "number":
				it.Number = int(value[0] - '0')
				continue
			case "kind":
				it.Kind = value
			case "name":
				it.Name = value
			}
			it.Add(match.Top("disks").Member(key), value)
		}
		all = append(all, it)
	}
	return all
}

// partners prints the index of each, a dash for none, and a question mark for doubt.
func partners(pairs match.Pairs) (text string) {
	for _, partner := range pairs.Partners {
		text += strings.Replace(fmt.Sprint(partner.Index), "-1", "-", 1)
	}
	if pairs.IsUnclear {
		text += "?"
	}
	return text
}

type row struct{ why, earlier, later, want string }

func TestEdited(t *testing.T) {
	for _, c := range []row{
		{"a middle item goes", "s=1 s=2 s=3", "s=1 s=3", "0-1"},
		{"one comes in front", "s=10 s=20", "s=5 s=10 s=20", "12"},
		{"a swap", "s=10 s=20", "s=20 s=10", "10"},
		{"both grow", "s=10 s=20", "s=20 s=30", "01"},
		{"one grows to its twin", "s=10 s=20", "s=20 s=20", "01"},
		{"the last twin goes", "s=1 s=1 i=b", "s=1 i=b", "0-1"},
		{"either may have grown", "s=10 s=20", "s=30", "0-?"},
		{"shared values tell which grew", "s=10,c=a s=20,c=b", "s=30,c=b", "-0"},
		{"only one was a size", "i=a s=10", "s=20", "-0"},
		{"the user's numbers tell", "s=10 s=20", "number=1,s=30", "-0"},
		{"one goes, and another comes elsewhere", "i=a,b=v i=b,b=v", "i=b,b=v i=c,b=v", "-0"},
		{"it may have moved and grown", "s=10 i=b", "i=b s=30", "10?"},
		{"it moved and grew", "n=a,s=1 n=b,s=2", "n=b,s=2 n=a,s=3", "10"},
		{"kinds never pair", "kind=scsi", "kind=usb", "-"},
		{"a key outranks values", "name=a,s=1 name=b,s=2", "name=b,s=1", "-0"},
		{"only the key was edited", "name=a,s=1", "name=b,s=1", "0"},
		{"another key and another value", "name=a,s=1", "name=b,s=2", "-"},
	} {
		assert.Equal(t, c.want, partners(match.Lists{Earlier: items(c.earlier), Later: items(c.later)}.Pair()), c.why)
	}
}

func TestStored(t *testing.T) {
	for _, c := range []row{
		{"sorted and respelt", "n=B,s=1G n=A", "n=a,id=1 n=b,s=1024M,id=2", "10"},
		{"a vague item takes no other's match", "x=1 x=1,y=2", "x=1,y=2,id=1 x=1,id=2", "10"},
		{"the least choice goes first", "x=1 y=2", "x=1,y=2 x=1,z=3", "10"},
		{"the server adds one in front", "n=mine", "n=default n=mine,id=1", "1"},
		{"one is lost", "n=root n=var", "n=var", "-0"},
		{"texts grew, and were sorted", "m=q35 m=pc", "m=other m=pc-i440fx m=x-q35-8", "21"},
		{"rounded, and sorted", "s=30 s=10", "s=16 s=32", "10"},
		{"another key is another item", "name=a,s=1", "name=b,s=1", "-"},
	} {
		lists := match.Lists{Earlier: items(c.earlier), Later: items(c.later), Relation: match.Stored}
		lists.IsRespelt = func(i, j int) bool {
			return evidence.Find(strings.Fields(c.earlier)[i], strings.Fields(c.later)[j]).Verdict() == evidence.Respelling
		}
		assert.Equal(t, c.want, partners(lists.Pair()), c.why)
	}
}

func TestReread(t *testing.T) {
	for _, c := range []row{
		{"resized, beside a new one of its old size", "id=0,s=10", "id=0,s=20 id=1,s=10", "0"},
		{"another id is another item", "disk_id=2,s=10", "disk_id=3,s=10", "-"},
		{"a shared store is no shared id", "disk_id=2,store_id=100,s=10", "disk_id=3,store_id=100,s=9", "-"},
		{"one id is enough", "id=7,mac=a,s=1", "id=7,mac=b,s=2", "0"},
		{"an id under any name", "handle=abc,s=1 handle=xyz,s=2", "handle=xyz,s=1 handle=abc,s=2", "10"},
		{"a counter is no id", "used=100,s=1", "used=200,s=1", "0"},
		{"a position is no id", "at=0,s=1,t=a at=1,s=2,t=b", "at=0,s=2,t=b", "-0"},
		{"ids that close the gap are positions", "id=0,s=1 id=1,s=2 id=2,s=3", "id=0,s=1 id=1,s=3", "0-1"},
		{"the last went, and the first grew", "id=0,s=1 id=1,s=2", "id=0,s=5", "0-"},
		{"no guess among strangers", "t=a", "t=b t=c", "-"},
	} {
		lists := match.Lists{Earlier: items(c.earlier), Later: items(c.later), Relation: match.Reread}
		for i := range lists.Earlier {
			lists.Earlier[i].MarkSent(items("s=5,t=x")[0])
		}
		assert.Equal(t, c.want, partners(lists.Pair()), c.why)
	}
}

func TestLongShuffledListsHaveNoLimit(t *testing.T) {
	const count = 4096
	for name, spell := range map[string]func(i int) (sent, got string){
		"one value each": func(i int) (string, string) { return fmt.Sprint("n=N", i, ",t=x"), fmt.Sprint("n=n", i, ",t=x,id=", i) },
		"texts grew":     func(i int) (string, string) { return fmt.Sprint("n=n", i, ",t=x"), fmt.Sprint("n=vm-n", i, "-a,t=x") },
		"a grid": func(i int) (string, string) {
			sent := fmt.Sprint("a=", i%64, ",b=", i/64)
			return sent, sent + ",id=1"
		},
	} {
		order := rand.New(rand.NewPCG(1, 2)).Perm(count)
		sent, got := make([]string, count), make([]string, count)
		for i, j := range order {
			sent[i], got[j] = spell(i)
		}
		pairs := match.Lists{Earlier: items(strings.Join(sent, " ")), Later: items(strings.Join(got, " ")), Relation: match.Stored}.Pair()
		for i, j := range order {
			require.Equal(t, j, pairs.Partners[i].Index, name)
		}
	}
}
