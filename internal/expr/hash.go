package expr

import (
	"crypto/sha256"
	wire "encoding/binary"
	"strconv"

	"github.com/fovea-dag/fovea/internal/nfc"
)

// Hash is the first 63 bits of the SHA-256 of "SEED:TEXT". Users' splits rest on it, so it can never change.
func Hash(text string, seed int) int {
	digest := sha256.Sum256([]byte(strconv.Itoa(seed) + ":" + nfc.Of(text)))
	return int(wire.BigEndian.Uint64(digest[:]) >> 1)
}

// hashes takes whatever text does, with or without a seed.
func hashes(texts []form) (all []form) {
	for _, text := range texts {
		all = append(all,
			form{text.takes, Int, func(v []Value) Value { return Value{Int: Hash(text.do(v).Text, 1)} }},
			form{[]Type{text.takes[0], Int}, Int, func(v []Value) Value { return Value{Int: Hash(text.do(v).Text, v[1].Int)} }})
	}
	return all
}
