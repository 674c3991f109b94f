// The Go library's side of the tests; "run" describes the arguments and the files.
package main

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"os"
	"strconv"
	"strings"

	"github.com/bits-and-blooms/bloom/v3"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func readLines(file string) []string {
	return strings.Split(strings.TrimSuffix(string(must(os.ReadFile(file))), "\n"), "\n")
}

func writeLines(file string, lines ...string) {
	check(os.WriteFile(file, []byte(strings.Join(lines, "\n")+"\n"), 0o644))
}

func writeFilter(file string, filter *bloom.BloomFilter) {
	var buffer bytes.Buffer
	must(filter.WriteTo(&buffer))
	writeLines(file, hex.EncodeToString(buffer.Bytes()))
}

func encode(encoding, line string) []byte {
	switch encoding {
	case "int64be":
		return binary.BigEndian.AppendUint64(nil, uint64(must(strconv.ParseInt(line, 10, 64))))
	case "int64le":
		return binary.LittleEndian.AppendUint64(nil, uint64(must(strconv.ParseInt(line, 10, 64))))
	case "int32be":
		return binary.BigEndian.AppendUint32(nil, uint32(must(strconv.ParseInt(line, 10, 32))))
	case "decimal", "utf8":
		return []byte(line)
	case "bytes":
		return must(hex.DecodeString(line[2:]))
	}
	panic("unknown encoding " + encoding)
}

func main() {
	encoding := os.Args[1]
	capacity := uint(must(strconv.Atoi(os.Args[2])))
	errorRate := must(strconv.ParseFloat(os.Args[3], 64))
	build := func(file string) *bloom.BloomFilter {
		filter := bloom.NewWithEstimates(capacity, errorRate)
		for _, line := range readLines(file) {
			filter.Add(encode(encoding, line))
		}
		return filter
	}

	built := build("keys")
	writeFilter("built", built)
	writeLines("built.json", string(must(json.Marshal(built))))

	var loaded bloom.BloomFilter
	must(loaded.ReadFrom(hex.NewDecoder(strings.NewReader(readLines("exported")[0]))))
	var answers []string
	for _, line := range readLines("probes") {
		answers = append(answers, strconv.FormatBool(loaded.Test(encode(encoding, line)))[:1])
	}
	writeLines("answers", answers...)

	merged := build("more")
	check(merged.Merge(&loaded))
	writeFilter("merged", merged)
}
