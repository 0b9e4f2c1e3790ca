# A search index: splits documents into words, keeps where each word stands, and answers queries.
use strict;
use warnings;

srand 1;
my @vocabulary = map { join '', map { chr 97 + rand 26 } 0 .. 2 + rand 9 } 1 .. 20_000;
sub word { return $vocabulary[ @vocabulary**rand() - 1 ] }    # a few common, most rare

my ( %index, %text );
for my $id ( 1 .. 5_000 ) {
    $text{$id} = join ' ', map { ucfirst word() } 0 .. 10 + rand 100;
    my $position = 0;
    push @{ $index{ lc $_ }{$id} }, $position++ for split ' ', $text{$id};

    next if $id % 3;
    my $withdrawn = 1 + int rand $id;
    delete $index{ lc $_ }{$withdrawn} for split ' ', delete $text{$withdrawn} // '';
}

my $checksum = 0;
for ( 1 .. 60 ) {
    my ( $first, $second ) = map { $index{ word() } // {} } 1 .. 2;
    my @hits = map { { id => $_, at => join( ',', @{ $first->{$_} } ), text => $text{$_} } }
      grep { $second->{$_} } keys %$first;
    $checksum += unpack '%32C*', "$_->{id}:$_->{at}:$_->{text}" for @hits;
}
print scalar( keys %index ), " words, checksum $checksum\n";
