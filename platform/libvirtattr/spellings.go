package libvirtattr

import (
	"encoding/json"
	"maps"
	"math/bits"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

// byEnding is a table of values by the end of their paths: "@port" is that
// attribute of any element, and "target/@port" outranks it.
type byEnding[T any] map[string]T

func (t byEnding[T]) add(value T, endings string) {
	for ending := range strings.FieldsSeq(endings) {
		t[ending] = value
	}
}

func (t byEnding[T]) find(element, name string) (T, bool) {
	value, ok := t[element+"/"+name]
	if !ok {
		value, ok = t[name]
	}
	return value, ok
}

func (t byEnding[T]) rules(rule func(T) computeattr.Rule) []computeattr.Rule {
	endings := sortedKeys(t)
	slices.SortStableFunc(endings, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	var rules []computeattr.Rule
	for _, ending := range endings {
		r := rule(t[ending])
		for _, r.Path = range patternsOf(ending) {
			rules = append(rules, r)
		}
	}
	return rules
}

// patternsOf also reaches an element as the item of a list, if it is one anywhere.
func patternsOf(ending string) []string {
	patterns := []string{"/**/" + ending}
	if element, name, ok := strings.Cut(ending, "/"); ok {
		for _, path := range sortedKeys(lists()) {
			if strings.HasSuffix(path, "/"+element) {
				patterns = append(patterns, rulePath(path+"/"+name))
			}
		}
	}
	return patterns
}

func sortedKeys[T any](table map[string]T) []string { return slices.Sorted(maps.Keys(table)) }

// spellings has, for each value that libvirt parses and prints anew, the
// function that gives all its spellings one form. Text that libvirt would
// refuse stays as it is.
var spellings = sync.OnceValue(func() byEnding[func(string) string] {
	t := byEnding[func(string) string]{}
	t.add(integer(10), `@index @order @id @port @tlsPort @websocket @controller @target @startport @queues @queue @queue_size
		@rx_queue_size @tx_queue_size @iothread @vcpu @cellid @level @slots @current @timeout @rebootTimeout @priority
		@sockets @dies @clusters @cores @threads @heads @vgamem @vram64 @cyls @secs @ports @vectors @period @bytes
		@average @peak @floor @burst @prefix @metric @frequency @adjustment @cmd_per_lun @max_sectors @rotation_rate
		@logical_block_size @physical_block_size @thread_pool_min @thread_pool_max @bits @aw_bits @seconds @offset
		@start @end @to @count @x @y address/@unit mtu/@size cid/@address sibling/@value frames/@max
		vcpu/#text iothreads/#text node/#text sndbuf/#text weight/#text shares/#text`)
	for name := range strings.FieldsSeq(schedulerValues + " " + ioLimits) {
		t.add(integer(10), name+"/#text")
	}
	t.add(integer(0), `address/@domain address/@bus address/@slot address/@function address/@device address/@target
		@cssid @ssid @devno zpci/@uid zpci/@fid vendor/@id product/@id usbdev/@class usbdev/@vendor usbdev/@product
		target/@port @chassis @chassisNr @busNr @retries @managerid @typeid @typeidversion`)
	t.add(integer(16), "@iobase @irq address/@base address/@reg policy/#text")
	t.add(integer(8), "@fmode @dmode")
	t.add(powerOfTwo, "model/@ram model/@vram")
	t.add(idSet, "@cpuset @nodeset @vcpus @iothreads cell/@cpus nodemask/#text")
	t.add(uuid, "uuid/#text genid/#text @uuid @instanceid @interfaceid @portid @switchid")
	t.add(macAddress, "mac/@address")
	t.add(ipAddress, "ip/@address ip/@peer route/@address route/@gateway portForward/@address")
	t.add(strings.ToLower, "model/@type")
	t.add(usbVersion, "usbdev/@version")
	return t
})

func spellingRules() []computeattr.Rule {
	return spellings().rules(func(canonical func(string) string) computeattr.Rule {
		return computeattr.Rule{Equal: func(config, remote computeattr.Value) bool {
			return config.Equal(remote) || canonical(config.Text()) == canonical(remote.Text())
		}}
	})
}

// integer reads as C's strtoull does: in base 0, 0x10 is 16 and 010 is 8.
func integer(base int) func(string) string {
	return func(text string) string {
		digits, radix := strings.TrimPrefix(strings.TrimSpace(text), "+"), base
		if hex, ok := strings.CutPrefix(strings.ToLower(digits), "0x"); ok && (base == 0 || base == 16) {
			digits, radix = hex, 16
		} else if base == 0 && strings.HasPrefix(digits, "0") {
			radix = 8
		} else if base == 0 {
			radix = 10
		}
		n, err := strconv.ParseUint(digits, radix, 64)
		switch {
		case err != nil:
			return text
		case base == 0:
			return strconv.FormatUint(n, 10)
		}
		return strconv.FormatUint(n, base)
	}
}

func powerOfTwo(text string) string {
	n, err := strconv.ParseUint(strings.TrimSpace(text), 10, 32)
	if err != nil || n == 0 {
		return text
	}
	return strconv.FormatUint(1<<bits.Len64(n-1), 10)
}

// roundsUpTo rounds one side only: what libvirt returns is rounded already.
func roundsUpTo(config, remote computeattr.Value) bool {
	return config.Equal(remote) || powerOfTwo(config.Text()) == remote.Text()
}

func idSet(text string) string {
	if set, err := cpu.ParseSet(text); err == nil {
		return set.String()
	}
	return text
}

var (
	uuidDigits = regexp.MustCompile(`^[0-9a-f]{32}$`)
	macDigits  = regexp.MustCompile(`^([0-9a-f]{1,2}:){5}[0-9a-f]{1,2}$`)
	macPadding = regexp.MustCompile(`\b0([0-9a-f])`)
)

func uuid(text string) string {
	if digits := strings.ToLower(strings.ReplaceAll(strings.Join(strings.Fields(text), ""), "-", "")); uuidDigits.MatchString(digits) {
		return digits
	}
	return text
}

func macAddress(text string) string {
	if lower := strings.ToLower(text); macDigits.MatchString(lower) {
		return macPadding.ReplaceAllString(lower, "$1")
	}
	return text
}

func ipAddress(text string) string {
	if address, err := netip.ParseAddr(text); err == nil {
		return address.String()
	}
	return text
}

// usbVersion reads 9.4 as 9.40.
func usbVersion(text string) string {
	major, minor, ok := strings.Cut(text, ".")
	if !ok || len(minor) > 2 {
		return text
	}
	return integer(10)(major) + "." + (minor + "00")[:2]
}

func jsonString(text string) json.RawMessage { return appendQuoted(nil, text) }
