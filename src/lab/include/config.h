/* The two settings of a course's config.h that solutions use. snug defines the MM_ macros. */
#ifndef SNUG_LAB_CONFIG_H
#define SNUG_LAB_CONFIG_H

#define ALIGNMENT MM_ALIGNMENT
#define MAX_HEAP MM_HEAP_LIMIT

#endif
