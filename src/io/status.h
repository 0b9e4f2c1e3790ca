/* The command's exit statuses. */
#ifndef SNUG_IO_STATUS_H
#define SNUG_IO_STATUS_H

enum exit_status {
  STATUS_OK = 0,
  STATUS_FAULT = 1, /* the allocator under test is at fault */
  STATUS_USAGE = 2, /* bad usage or input */
};

#endif
