# Six small kernels, round after round, on numbers that grow from the seed in word 0.
# s0 is 32 words of data, s1 the generator, s2 the port that counts rounds, and s3 the result so far.
    lw s1, 0(zero)
    lui s0, 0x1
    lui sp, 0x4
    lui s2, 0x80000
    addi s3, zero, 0
round:
    jal ra, fill
    jal ra, crc
    jal ra, sort
    jal ra, dot
    jal ra, sieve
    andi a0, s1, 3
    addi a0, a0, 6
    jal ra, fibonacci
    add s3, s3, a0
    sw s3, 0(s2)
    jal zero, round

# A Galois shift register, stirred.
fill:
    addi a0, s0, 128
    lui a1, 0xa3000
fill_word:
    andi t0, s1, 1
    sub t0, zero, t0
    and t0, t0, a1
    srli s1, s1, 1
    xor s1, s1, t0
    slli t1, s1, 11
    add t1, t1, s1
    addi a0, a0, -4
    sw t1, 0(a0)
    bne a0, s0, fill_word
    jalr zero, 0(ra)

# CRC-32 of 24 bytes, a bit at a time.
crc:
    lui a2, 0xedb88
    ori a2, a2, 0x320
    addi a0, s0, 0
    addi a1, s0, 24
crc_byte:
    lbu t0, 0(a0)
    xor s3, s3, t0
    addi t1, zero, 8
crc_bit:
    andi t0, s3, 1
    srli s3, s3, 1
    beq t0, zero, crc_next
    xor s3, s3, a2
crc_next:
    addi t1, t1, -1
    bne t1, zero, crc_bit
    addi a0, a0, 1
    bltu a0, a1, crc_byte
    jalr zero, 0(ra)

# Selection sort, of signed words.
sort:
    addi a0, s0, 0
    addi a3, s0, 128
sort_place:
    lw t0, 0(a0)
    addi t1, t0, 0
    addi a1, a0, 0
    addi a2, a0, 0
sort_search:
    lw t2, 0(a2)
    bge t2, t1, sort_next
    addi t1, t2, 0
    addi a1, a2, 0
sort_next:
    addi a2, a2, 4
    bne a2, a3, sort_search
    sw t0, 0(a1)
    sw t1, 0(a0)
    addi a0, a0, 4
    bne a0, a3, sort_place
    jalr zero, 0(ra)

# A dot product of half words, multiplied by shifting and adding.
dot:
    addi a0, s0, 0
    addi a1, s0, 24
dot_pair:
    lh t0, 0(a0)
    lhu t1, 64(a0)
dot_bit:
    andi t2, t1, 1
    beq t2, zero, dot_shift
    add s3, s3, t0
dot_shift:
    slli t0, t0, 1
    srli t1, t1, 1
    bne t1, zero, dot_bit
    sra t2, s3, a0
    sh t2, 0(a0)
    addi a0, a0, 2
    blt a0, a1, dot_pair
    jalr zero, 0(ra)

# Counts the primes below 128, with a byte for each number.
sieve:
    addi a3, s0, 128
    addi a0, s0, 0
sieve_clear:
    sw zero, 0(a0)
    addi a0, a0, 4
    bne a0, a3, sieve_clear
    addi a1, zero, 2
sieve_number:
    add a0, s0, a1
    lb t0, 0(a0)
    sltiu t1, t0, 1
    add s3, s3, t1
    bne t0, zero, sieve_next
sieve_strike:
    sb a1, 0(a0)
    add a0, a0, a1
    bltu a0, a3, sieve_strike
sieve_next:
    addi a1, a1, 1
    slti t0, a1, 128
    bne t0, zero, sieve_number
    jalr zero, 0(ra)

# By recursion, from a0 to a0.
fibonacci:
    addi t0, zero, 2
    bltu a0, t0, fibonacci_return
    addi sp, sp, -8
    sw ra, 0(sp)
    sw a0, 4(sp)
    addi a0, a0, -1
    jal ra, fibonacci
    lw t0, 4(sp)
    sw a0, 4(sp)
    addi a0, t0, -2
    jal ra, fibonacci
    lw t0, 4(sp)
    add a0, a0, t0
    lw ra, 0(sp)
    addi sp, sp, 8
fibonacci_return:
    jalr zero, 0(ra)
