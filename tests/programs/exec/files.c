#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    static char data[1000];
    int file = open("raw data", O_CREAT | O_RDWR, 0640);
    assert(write(file, data, 1000) == 1000 && pwrite(file, data, 24, 1000) == 24);
    assert(lseek(file, 1000, SEEK_SET) == 1000 && read(file, data, 500) == 24);
    close(file);
    assert(read(file, data, 1) == -1 && errno == EBADF);

    int ends[2]; /* these reuse the descriptor */
    assert(pipe(ends) == 0 && write(ends[1], data, 3) == 3 && read(ends[0], data, 3) == 3);

    int number;
    FILE *text = fopen("text", "w+");
    errno = EDOM;
    fprintf(text, "%d %.1f\n", 12345, 0.5);
    fputs("line\n", text);
    fputc('x', text);
    fwrite(data, 10, 2, text);
    assert(errno == EDOM);
    fseek(text, 0, SEEK_SET);
    assert(fscanf(text, "%d", &number) == 1 && fgets(data, sizeof data, text));
    assert(fread(data, 1, sizeof data, text) == 26);
    fclose(text);
    return printf("%d\n", number) < 0;
}
