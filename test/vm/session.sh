#!/bin/bash
# Gives the virtual machine a seat and a graphics device, and runs
# /tmp/command there as the test user. The kernel's command line sets driver.
export PATH=/usr/sbin:/usr/bin
busybox ip link set lo up
/usr/lib/systemd/systemd-udevd --daemon
modprobe "${driver:?}"
udevadm trigger --subsystem-match=drm
udevadm settle
chmod a+rw /dev/dri/{card,render}* /dev/udmabuf

busybox mount --bind /tmp/testenv/source/test/testenv/passwd /etc/passwd
SEATD_VTBOUND=0 seatd -u tester -l error &
cd /tmp && setpriv --reuid=1000 --regid=1000 --clear-groups sh /tmp/command
echo "the test ended with status $?"
busybox poweroff -f
