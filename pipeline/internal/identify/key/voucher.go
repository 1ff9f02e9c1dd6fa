package key

import (
	"crypto/rand"
	"strings"
)

// A Voucher is the user's word that a result may stand for a key that did not make it. It is one more line of the key, with a
// random name that only its project knows. So no other project and no earlier release can come upon the result.
type Voucher string

// The ways of vouching.
const (
	Accepted = "accepted"
	Resumed  = "resumed"
)

const voucherLine = "vouched"

// NewVoucher makes one that has never been used.
func NewVoucher(how string) Voucher { return Voucher(how + " " + rand.Text()) }

// How is [Accepted], [Resumed], or "" for no voucher.
func (v Voucher) How() string {
	how, _, _ := strings.Cut(string(v), " ")
	return how
}

// VoucherIn finds that among some lines of a key.
func VoucherIn(lines string) Voucher { return Voucher(valueOf(Parse(lines), voucherLine)) }

// unvouched gives the lines that the key would have had without.
func unvouched(lines string) string {
	return strings.Replace(lines, voucherLine+"\t"+string(VoucherIn(lines))+"\n", "", 1)
}
