#!/bin/sh
set -eu
. cluster/cluster.conf
while read -r address name; do
  echo "$cluster_name: $name is at $address"
done < cluster/followers
