package libvirtattr

import (
	"cmp"
	"errors"
	"strings"
	"sync"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
)

// amount is a size whose unit is in the attribute beside it.
type amount struct {
	unit    string // without that attribute
	roundUp int64
}

var (
	kibibytes = amount{"KiB", 1024}
	byteCount = amount{"b", 1}
)

// amounts are by their paths without positions.
var amounts = sync.OnceValue(func() map[string]amount {
	all := map[string]amount{
		"/features/smm/tseg/#text":            {"MiB", 1},
		"/cputune/cachetune/cache/@size":      {"KiB", 1},
		"/cpu/numa/cell/@memory":              kibibytes,
		"/memoryBacking/hugepages/page/@size": kibibytes,

		"/cpu/numa/interconnects/bandwidth/@value": kibibytes,
	}
	for path := range strings.FieldsSeq(`/memory /currentMemory /maxMemory
		/memtune/hard_limit /memtune/soft_limit /memtune/swap_hard_limit /memtune/min_guarantee
		/features/hpt/maxpagesize /features/tcg/tb-cache /devices/controller/pcihole64
		/devices/memory/source/pagesize /devices/memory/source/alignsize /devices/memory/target/size
		/devices/memory/target/label/size /devices/memory/target/block /devices/memory/target/requested`) {
		all[path+"/#text"] = kibibytes
	}
	for path := range strings.FieldsSeq(`/devices/shmem/size /devices/disk/driver/metadata_cache/max_size
		/devices/disk/backingStore/format/metadata_cache/max_size
		/devices/filesystem/space_hard_limit /devices/filesystem/space_soft_limit`) {
		all[path+"/#text"] = byteCount
	}
	return all
})

func amountRules() []computeattr.Rule {
	var rules []computeattr.Rule
	for _, path := range sortedKeys(amounts()) {
		a := amounts()[path]
		rules = append(rules, computeattr.Rule{
			Path: rulePath(path), Quantity: quantity.Libvirt, UnitFrom: "@unit", Unit: a.unit, RoundUp: a.roundUp, TrimSpace: true,
		})
	}
	return rules
}

// in returns the bytes that an element holds under name, or 0 if it has no such member.
func (a amount) in(element *node, name string) (int64, error) {
	if !element.has(name) {
		return 0, nil
	}
	text := strings.TrimSpace(element.get(name))
	if err := atLeast(0)(text); err != nil {
		return 0, err
	}
	parsed, err := quantity.Libvirt.ParseIn(text, cmp.Or(element.get("@unit"), a.unit))
	if err != nil {
		return 0, err
	}
	bytes, ok := parsed.RoundUp(a.roundUp).Int64()
	if !ok {
		return 0, errors.New("the size must be below 8 EiB")
	}
	return bytes, nil
}
