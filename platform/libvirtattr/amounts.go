package libvirtattr

import (
	"cmp"
	"errors"
	"strings"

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

var amounts = tableOf([]row[amount]{
	{kibibytes, "/", "memory currentMemory maxMemory features/hpt/maxpagesize features/tcg/tb-cache memoryBacking/hugepages/page/@size"},
	{kibibytes, "/cpu/numa", "cell/@memory interconnects/bandwidth/@value"},
	{kibibytes, "/memtune", "hard_limit soft_limit swap_hard_limit min_guarantee"},
	{kibibytes, "/devices", "controller/pcihole64"},
	{kibibytes, "/devices/memory", "source/pagesize source/alignsize target/size target/label/size target/block target/requested"},
	{byteCount, "/devices", "shmem/size filesystem/space_hard_limit filesystem/space_soft_limit"},
	{byteCount, "/devices/disk", "driver/metadata_cache/max_size backingStore/format/metadata_cache/max_size"},
	{amount{"MiB", 1}, "/", "features/smm/tseg"},
	{amount{"KiB", 1}, "/", "cputune/cachetune/cache/@size"},
})

func amountRules() (rules []computeattr.Rule) {
	for _, key := range sortedKeys(amounts) {
		rules = append(rules, each(valuePath(key), computeattr.Rule{
			Quantity: quantity.Libvirt, UnitFrom: "@unit", Unit: amounts[key].unit, RoundUp: amounts[key].roundUp, TrimSpace: true,
		})...)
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
