package remote

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// A bucket is an s3:// remote. The client tries each request again; a stream mends a broken download.
type bucket struct {
	client       minio.Core
	name, prefix string
	account
}

const mostTries = 3

func openBucket(name, prefix string) (backend, error) {
	a, err := findAccount()
	if err != nil {
		return nil, err
	}
	// With a region given, the client never asks anyone for the bucket's.
	client, err := minio.New(a.endpoint.Host, &minio.Options{
		Creds: a.keys, Secure: a.endpoint.Scheme == "https", Region: a.region, Transport: a.transport, MaxRetries: mostTries,
	})
	if err != nil {
		return nil, err
	}
	return &bucket{minio.Core{Client: client}, name, strings.TrimPrefix(prefix+"/", "/"), a}, nil
}

func (b *bucket) try(ctx context.Context, request func() error) error {
	return b.explain(whileBusy(ctx, request))
}

// explain words an error. It leaves out the server's own text, which may quote the request and its keys.
func (b *bucket) explain(err error) error {
	if _, is := errors.AsType[x509.UnknownAuthorityError](err); is {
		return errors.New("the server's certificate is from an unknown authority; name its PEM file in AWS_CA_BUNDLE")
	}
	if refusal, is := errors.AsType[credentials.ErrorResponse](err); is {
		return fmt.Errorf("STS answered %.40q to a request for %s", refusal.STSError.Code, b.whose)
	}
	if request, is := errors.AsType[*url.Error](err); is {
		return fmt.Errorf("%s: %w", request.Op, request.Err)
	}
	answer, is := errors.AsType[minio.ErrorResponse](err)
	switch {
	case !is:
		return err
	case answer.Code == minio.NoSuchKey:
		return errAbsent
	case answer.Code == minio.InvalidObjectState:
		return errArchived
	case answer.Code == minio.NoSuchBucket:
		return fmt.Errorf("%s has no bucket %s", b.endpoint.Host, b.name)
	case answer.Region != "" && answer.Region != b.region:
		return fmt.Errorf("the bucket is in the region %q, not %s; set AWS_REGION", answer.Region, b.region)
	}
	text := fmt.Sprintf("%s answered %d %.40q", b.endpoint.Host, answer.StatusCode, cmp.Or(answer.Code, http.StatusText(answer.StatusCode)))
	if answer.StatusCode < http.StatusInternalServerError && !isBusy(err) {
		text += " to a request with " + b.whose
	}
	return errors.New(text)
}

func (b *bucket) get(ctx context.Context, name string, offset int64) (body io.ReadCloser, err error) {
	var options minio.GetObjectOptions
	if offset > 0 {
		options.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	err = b.try(ctx, func() (err error) {
		body, _, _, err = b.client.GetObject(ctx, b.name, b.prefix+name, options)
		return err
	})
	return body, err
}

func (b *bucket) put(ctx context.Context, name string, from *io.SectionReader) error {
	// A streamed signature of no bytes is sent without a length, which some servers refuse.
	options := minio.PutObjectOptions{DisableContentSha256: from.Size() == 0}
	return b.try(ctx, func() error {
		_, err := b.client.Client.PutObject(ctx, b.name, b.prefix+name, io.NewSectionReader(from.Outer()), from.Size(), options)
		return err
	})
}

// isArchive reports a storage class whose objects cannot be read until someone restores them.
func isArchive(class string) bool { return class == "GLACIER" || class == "DEEP_ARCHIVE" }

func (b *bucket) size(ctx context.Context, name string) (int64, error) {
	var info minio.ObjectInfo
	err := b.try(ctx, func() (err error) {
		info, err = b.client.StatObject(ctx, b.name, b.prefix+name, minio.StatObjectOptions{})
		return err
	})
	if isArchive(info.Metadata.Get("X-Amz-Storage-Class")) {
		return 0, errArchived
	}
	return info.Size, err
}

func (b *bucket) list(ctx context.Context, folder string, visit func(string, int64) bool) error {
	options := minio.ListObjectsOptions{Prefix: b.prefix + folder + "/", Recursive: true}
	return b.try(ctx, func() error {
		for object := range b.client.ListObjectsIter(ctx, b.name, options) {
			if object.Err != nil {
				return object.Err
			}
			options.StartAfter = object.Key // for the next try
			if !isArchive(object.StorageClass) && !visit(strings.TrimPrefix(object.Key, b.prefix), object.Size) {
				break
			}
		}
		return ctx.Err()
	})
}

func (b *bucket) remove(ctx context.Context, name string) error {
	return b.try(ctx, func() error { return b.client.RemoveObject(ctx, b.name, b.prefix+name, minio.RemoveObjectOptions{}) })
}
