package libvirtattr

import (
	"math/bits"
	"net/netip"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

// spellings has, for each value that libvirt parses and prints anew, the function
// that gives all its spellings one form. Text that libvirt would refuse stays as it
// is. A key is the end of a path: "@port" is that attribute of any element, and
// "target/@port" outranks it.
var spellings = sync.OnceValue(func() map[string]func(string) string {
	all := map[string]func(string) string{}
	add := func(canonical func(string) string, endings string) {
		for ending := range strings.FieldsSeq(endings) {
			all[ending] = canonical
		}
	}
	add(integer(10), `@index @order @id @port @tlsPort @websocket @controller @target @startport @queues @queue @queue_size
		@rx_queue_size @tx_queue_size @iothread @vcpu @cellid @level @slots @current @timeout @rebootTimeout @priority
		@sockets @dies @clusters @cores @threads @heads @vgamem @vram64 @cyls @secs @ports @vectors @period @bytes
		@average @peak @floor @burst @prefix @metric @frequency @adjustment @cmd_per_lun @max_sectors @rotation_rate
		@logical_block_size @physical_block_size @thread_pool_min @thread_pool_max @bits @aw_bits @seconds @offset
		@start @end @to @count @x @y address/@unit mtu/@size cid/@address sibling/@value frames/@max
		vcpu/#text iothreads/#text node/#text sndbuf/#text weight/#text shares/#text`)
	for name := range strings.FieldsSeq(schedulerValues + " " + ioLimits) {
		add(integer(10), name+"/#text")
	}
	add(integer(0), `address/@domain address/@bus address/@slot address/@function address/@device address/@target
		@cssid @ssid @devno zpci/@uid zpci/@fid vendor/@id product/@id usbdev/@class usbdev/@vendor usbdev/@product
		target/@port @chassis @chassisNr @busNr @retries @managerid @typeid @typeidversion`)
	add(integer(16), "@iobase @irq address/@base address/@reg policy/#text")
	add(integer(8), "@fmode @dmode")
	add(powerOfTwo, "model/@ram model/@vram")
	add(idSet, "@cpuset @nodeset @vcpus @iothreads cell/@cpus nodemask/#text")
	add(uuid, "uuid/#text genid/#text @uuid @instanceid @interfaceid @portid @switchid")
	add(macAddress, "mac/@address")
	add(ipAddress, "ip/@address ip/@peer route/@address route/@gateway portForward/@address")
	add(strings.ToLower, "model/@type")
	add(usbVersion, "usbdev/@version")
	return all
})

// spell returns the one form of a text at a path.
func spell(at, text string) string {
	for _, ending := range []string{path.Base(path.Dir(at)) + "/" + path.Base(at), path.Base(at)} {
		if canonical, ok := spellings()[ending]; ok {
			return canonical(text)
		}
	}
	return text
}

// spellingRules has the endings that name an element last, since the later rule wins.
func spellingRules() []computeattr.Rule {
	var general, special []computeattr.Rule
	for _, ending := range sortedKeys(spellings()) {
		canonical := spellings()[ending]
		rule := computeattr.Rule{Path: "/**/" + ending, Equal: func(config, remote computeattr.Value) bool {
			return config.Equal(remote) || canonical(config.Text()) == canonical(remote.Text())
		}}
		element, name, namesElement := strings.Cut(ending, "/")
		if !namesElement {
			general = append(general, rule)
			continue
		}
		special = append(special, rule)
		for _, list := range sortedKeys(lists()) {
			if path.Base(list) == element { // There, a position stands between the two.
				rule.Path = rulePath(list + "/" + name)
				special = append(special, rule)
			}
		}
	}
	return append(general, special...)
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
