/* GCC's hooks, linked into each dormant module. With nobody to tell, a hook takes out the call that
 * led to it, so that each costs a few microseconds once and nothing afterwards.
 *
 * One byte makes the call a `test`, which changes only the flags: no thread can see half of that.
 * It is written through /proc/self/mem, which needs no change of the page's protection, no lock and
 * nothing of libc. Where that is refused, the hooks stay as calls that return at once. */
#ifdef __x86_64__

__asm__(".text\n"
        ".macro HOOK name, target\n"
        "   .weak \\target\n"
        "   .globl \\name\n"
        "   .hidden \\name\n"
        "   .type \\name, @function\n"
        "\\name:\n"
        "   .cfi_startproc\n"
        "   push %r11\n"
        "   .cfi_adjust_cfa_offset 8\n"
        "   mov \\target@GOTPCREL(%rip), %r11\n"
        "   test %r11, %r11\n"
        "   jz take_call_out\n"
        "   call *%r11\n"
        "   test %r11, %r11\n"
        "   jnz take_call_out\n"
        "   pop %r11\n"
        "   .cfi_adjust_cfa_offset -8\n"
        "   ret\n"
        "   .cfi_endproc\n"
        "   .size \\name, . - \\name\n"
        ".endm\n"
        "HOOK __fentry__, taut_dormant_enter_v1\n"
        "HOOK __return__, taut_dormant_leave_v1\n"

        "take_call_out:\n"
        "   .cfi_startproc\n"
        "   .cfi_adjust_cfa_offset 8\n"
        "   cmpb $0, refused(%rip)\n"
        "   jne 4f\n"
        "   .irp r, rax, rcx, rdx, rsi, rdi, r8, r10\n"
        "   push %\\r\n"
        "   .cfi_adjust_cfa_offset 8\n"
        "   .endr\n"
        "   mov 64(%rsp), %r10\n"
        "   sub $5, %r10\n"
        "   lea test_constant(%rip), %r8\n"
        "   cmpb $0xE8, (%r10)\n" /* call hook */
        "   je 1f\n"
        "   dec %r10\n"
        "   lea test_memory(%rip), %r8\n"
        "   cmpw $0x15FF, (%r10)\n" /* call *hook(%rip) */
        "   jne 3f\n"
        "1: mov $2, %eax\n" /* open(memory, O_WRONLY | O_CLOEXEC) */
        "   lea memory(%rip), %rdi\n"
        "   mov $0x80001, %esi\n"
        "   syscall\n"
        "   test %eax, %eax\n"
        "   js 2f\n"
        "   mov %eax, %edi\n" /* pwrite(it, r8, 1, r10) */
        "   mov $18, %eax\n"
        "   mov %r8, %rsi\n"
        "   mov $1, %edx\n"
        "   syscall\n"
        "   mov %eax, %edx\n"
        "   mov $3, %eax\n" /* close(it) */
        "   syscall\n"
        "   cmp $1, %edx\n"
        "   je 3f\n"
        "2: movb $1, refused(%rip)\n"
        "3: .irp r, r10, r8, rdi, rsi, rdx, rcx, rax\n"
        "   pop %\\r\n"
        "   .cfi_adjust_cfa_offset -8\n"
        "   .endr\n"
        "4: pop %r11\n"
        "   .cfi_adjust_cfa_offset -8\n"
        "   ret\n"
        "   .cfi_endproc\n"

        ".lcomm refused, 1\n"
        ".pushsection .rodata\n"
        "test_constant: .byte 0xA9\n"
        "test_memory: .byte 0x85\n"
        "memory: .asciz \"/proc/self/mem\"\n"
        ".popsection\n");

#endif
